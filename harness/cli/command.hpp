// What a subcommand is. Only cli.cpp sees the parsing library, which is slow to compile.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/errors.hpp"
#include "common/names.hpp"
#include "uniq/backend.hpp"

namespace uniqbench {

struct Parameter {
  enum class Use : std::uint8_t { optional, required, repeatable };

  std::string name;        ///< "--flag", or "NAME" for a positional argument.
  std::string value_name;  ///< Empty for a flag without a value.
  std::string help;
  std::string fallback{};  ///< The default, if it has one.
  Use use = Use::optional;
};

/// What the user typed, with the defaults. A bad value is an InputError that names its flag.
class Arguments {
 public:
  std::string program;  ///< As it was started.
  std::span<const uniq::Backend> backends;
  std::map<std::string, std::vector<std::string>> values;

  bool has(const std::string& name) const { return !values.at(name).empty(); }
  const std::string& text(const std::string& name) const { return values.at(name).at(0); }
  std::uint64_t count(const std::string& name, std::uint64_t low, std::uint64_t high) const;
  double number(const std::string& name, double low, double high) const;

  /// Returns `parse(text)`.
  template <class Parse>
  auto parsed(const std::string& name, Parse parse) const {
    try {
      return parse(text(name));
    } catch (const InputError& error) {
      throw InputError(name + ": " + error.what());
    }
  }

  template <class Enum>
  Enum named(const std::string& name) const {
    return parsed(name, parse_name<Enum>);
  }

  /// The words before the subcommand that start this program again, with the same peers.
  std::string restart_command() const;

  /// Those of `among` that the --backend patterns select: all of them if there are none.
  std::vector<std::string> chosen_backends(const std::vector<std::string>& among) const;
};

struct Command {
  std::string name;
  std::string summary;
  std::string footer;
  std::vector<Parameter> parameters;
  int (*run)(const Arguments&);
};

Command list_command();
Command run_command();
Command verify_command();
Command unique_command();
Command generate_command();

Parameter backend_patterns();

std::string joined(const std::vector<std::string>& words);
std::vector<std::string> split(std::string_view text, char separator);

}  // namespace uniqbench

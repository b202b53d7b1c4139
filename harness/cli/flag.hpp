// A flag of the command line, and how its value gets into a typed field.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "model/names.hpp"

namespace uniqbench {

/// Parses one value of a flag, and stores it. Throws InputError for a bad value.
using Store = std::function<void(const std::string&)>;

struct Flag {
  enum class Use : std::uint8_t { optional, required, repeatable, one_or_more };

  std::string name;        ///< "--flag", or "NAME" for a positional argument.
  std::string value_name;  ///< It is empty for a flag that takes no value.
  std::string help;
  Store store;
  Use use = Use::optional;
  std::string default_value{};         ///< If not empty, it is stored when the flag is not given.
  std::vector<std::string> choices{};  ///< The values that a shell offers when Tab is pressed.

  bool is_required() const { return use == Use::required || use == Use::one_or_more; }
  bool is_positional() const { return !name.starts_with("--"); }

  Flag required() const;
  Flag defaulting_to(std::string value) const;
  Flag offering(std::vector<std::string> values) const;
};

using Flags = std::vector<Flag>;

Flags concatenate(std::initializer_list<Flags> groups);

// Each of these refers to `field`, which must outlive the Store.
Store into(bool& field);
Store into(std::string& field);
Store into(std::optional<std::string>& field);
Store into(std::vector<std::string>& field);

template <class Field, class Parse>
Store into(Field& field, const Parse& parse) {
  return [&field, parse = std::decay_t<Parse>(parse)](const std::string& text) {
    field = parse(text);
  };
}

/// A flag that takes one of an enum's names.
template <class Enum, class Field>
Flag enum_flag(std::string name, std::string value_name, std::string help, Field& field) {
  return Flag{std::move(name), std::move(value_name), std::move(help),
              into(field, parse_name<Enum>)}
      .offering(all_names<Enum>());
}

// Parsers for `into`. A count may be written as 1e6.
std::function<std::uint64_t(const std::string&)> count_from(std::uint64_t low, std::uint64_t high);
std::function<double(const std::string&)> number_from(double low, double high);
/// Takes a fraction such as 0.05, or a percentage such as 5%.
double parse_share(const std::string& text);

/// Every command that writes a file takes --force.
Flag force_flag(bool& field);
/// --backend, where it takes patterns.
Flag backend_patterns_flag(std::vector<std::string>& field);
Flag seed_flag(std::string help, std::uint64_t& field);

/// --format, and --json as a short way to say --format json.
template <class Format>
struct FormatFlags {
  std::optional<Format> named;
  bool json = false;

  Flags declare();

  Format format() const {
    if (json && named && named != Format::json) {
      throw InputError("--json and --format ask for different things");
    }
    return json ? Format::json : named.value_or(Format::text);
  }
};

std::string joined(const std::vector<std::string>& words);
std::vector<std::string> split(std::string_view text, char separator);

template <class Format>
Flags FormatFlags<Format>::declare() {
  return {
      enum_flag<Format>("--format", "NAME", "What to print: " + joined(all_names<Format>()), named),
      {"--json", "", "The same as --format json", into(json)}};
}

}  // namespace uniqbench

// Reads a config file, and checks its values with error messages that name the value's path.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/json_fwd.hpp"
#include "model/names.hpp"
#include "text/errors.hpp"

namespace uniqbench {

/// Accepts comments and a byte-order mark, and refuses a repeated key. Throws InputError.
Json read_json(const std::filesystem::path& path);

/// A value in a config, with its path, such as "$.sweeps[1].size". If the value is not what an
/// accessor expects, the accessor throws InputError with the path, the value and what is allowed.
class ConfigValue {
 public:
  ConfigValue(const Json& json, std::string path) : json_(&json), path_(std::move(path)) {}

  const Json& json() const { return *json_; }

  /// Another value with the same path.
  ConfigValue with(const Json& json) const { return {json, path_}; }

  [[noreturn]] void fail(std::string_view problem) const;
  [[noreturn]] void reject(std::string_view allowed) const;

  /// Returns `make()`, and puts this value's path before any InputError from it.
  template <class Make>
  auto within(Make make) const {
    try {
      return make();
    } catch (const InputError& error) {
      fail(error.what());
    }
  }

  /// Throws unless the value is an object that has only `allowed` keys.
  void expect_keys(const std::vector<std::string>& allowed) const;
  bool has(const std::string& key) const;
  ConfigValue operator[](const std::string& key) const;

  /// The entries of a list, which may be empty. Any other value counts as a list of one.
  std::vector<ConfigValue> items() const;
  /// The same, but an empty list is an error.
  std::vector<ConfigValue> one_or_more() const;

  std::string text(std::string_view allowed) const;
  bool boolean() const;
  double number(double low, double high) const;
  /// Also accepts a form such as 1e6. `or_else` tells the user what else the caller would accept.
  std::uint64_t count(std::uint64_t low, std::uint64_t high, std::string_view or_else = "") const;

  template <class Enum>
  Enum name() const {
    const std::string given = name_text(all_names<Enum>());
    return within([&] { return parse_name<Enum>(given); });
  }

 private:
  /// The value as text. If it is not text, the error lists the `allowed` names.
  std::string name_text(const std::vector<std::string>& allowed) const;

  const Json* json_;
  std::string path_;
};

}  // namespace uniqbench

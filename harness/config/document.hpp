// A JSON file whose values know their place in it, for error messages.
#pragma once

#include <cstdint>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/errors.hpp"
#include "common/names.hpp"
#include "common/request.hpp"

namespace uniqbench {

/// Takes comments and a byte-order mark, and refuses a key that stands twice. Throws InputError.
Json read_json(const std::filesystem::path& path);

/// Each accessor throws InputError with the path, the value and what is allowed.
class Node {
 public:
  Node(const Json& json, std::string path) : json_(&json), path_(std::move(path)) {}

  const Json& json() const { return *json_; }

  /// Another value in the same place.
  Node with(const Json& json) const { return {json, path_}; }

  [[noreturn]] void fail(std::string_view problem) const;
  [[noreturn]] void reject(std::string_view allowed) const;

  /// Returns `make()`, and puts this node's path before any InputError from it.
  template <class Make>
  auto within(Make make) const {
    try {
      return make();
    } catch (const InputError& error) {
      fail(error.what());
    }
  }

  /// It must be an object with no other keys.
  void expect_keys(const std::vector<std::string>& allowed) const;
  bool has(const std::string& key) const { return json_->contains(key); }
  Node operator[](const std::string& key) const;

  /// The entries of a list, which may be empty, or else the value itself.
  std::vector<Node> items() const;
  /// The same, but an empty list is an error.
  std::vector<Node> one_or_more() const;

  std::string text(std::string_view allowed) const;
  bool boolean() const;
  double number(double low, double high) const;
  /// Also as in 1e6. `or_else` names another form that the caller takes.
  std::uint64_t count(std::uint64_t low, std::uint64_t high, std::string_view or_else = "") const;

  template <class Enum>
  Enum name() const {
    if (!json_->is_string()) reject_names(all_names<Enum>());
    return within([&] { return parse_name<Enum>(json_->get_ref<const std::string&>()); });
  }

 private:
  [[noreturn]] void reject_names(const std::vector<std::string>& allowed) const;

  const Json* json_;
  std::string path_;
};

}  // namespace uniqbench

#include "config/document.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "keyfiles/encoding.hpp"
#include "model/json.hpp"
#include "os/files.hpp"

namespace uniqbench {
namespace {

constexpr std::size_t max_file_bytes = std::size_t{4} << 20;
constexpr std::size_t max_list_entries = 100'000;
constexpr std::size_t max_quoted_bytes = 60;

}  // namespace

Json read_json(const fs::path& path) {
  std::string text = read_file(path, max_file_bytes);
  try {
    // Windows PowerShell writes UTF-16 with a byte-order mark.
    return parse_json(decode_text(std::move(text), {}).content, JsonSource::hand_written);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

void ConfigValue::fail(std::string_view problem) const {
  throw InputError(fmt::format("{}: {}", path_, problem));
}

void ConfigValue::reject(std::string_view allowed) const {
  std::string value = json_->dump();
  if (value.size() > max_quoted_bytes) value.replace(max_quoted_bytes, std::string::npos, "...");
  fail(fmt::format("{} is not allowed; expected {}", value, allowed));
}

std::string ConfigValue::name_text(const std::vector<std::string>& allowed) const {
  return text(fmt::format("one of: {}", fmt::join(allowed, ", ")));
}

bool ConfigValue::has(const std::string& key) const { return json_->contains(key); }

void ConfigValue::expect_keys(const std::vector<std::string>& allowed) const {
  if (!json_->is_object()) reject("an object");
  for (const auto& entry : json_->items()) {
    const std::string& key = entry.key();
    if (std::ranges::find(allowed, key) == allowed.end()) {
      (*this)[key].fail("unknown key; " + suggest(key, allowed));
    }
  }
}

ConfigValue ConfigValue::operator[](const std::string& key) const {
  if (!has(key)) fail(fmt::format("'{}' is missing", key));
  return {json_->at(key), fmt::format("{}.{}", path_, key.substr(0, max_quoted_bytes))};
}

std::vector<ConfigValue> ConfigValue::items() const {
  if (!json_->is_array()) return {*this};
  if (json_->size() > max_list_entries) {
    fail(fmt::format("the list has over {} entries", with_commas(max_list_entries)));
  }
  std::vector<ConfigValue> nodes;
  for (const Json& item : *json_) {
    nodes.emplace_back(item, fmt::format("{}[{}]", path_, nodes.size()));
  }
  return nodes;
}

std::vector<ConfigValue> ConfigValue::one_or_more() const {
  if (json_->is_array() && json_->empty()) reject("at least one entry");
  return items();
}

std::string ConfigValue::text(std::string_view allowed) const {
  if (!json_->is_string()) reject(allowed);
  return json_->get<std::string>();
}

bool ConfigValue::boolean() const {
  if (!json_->is_boolean()) reject("true or false");
  return json_->get<bool>();
}

double ConfigValue::number(double low, double high) const {
  if (!json_->is_number() || json_->get<double>() < low || json_->get<double>() > high) {
    reject(fmt::format("a number from {} to {}", low, high));
  }
  return json_->get<double>();
}

std::uint64_t ConfigValue::count(std::uint64_t low, std::uint64_t high,
                                 std::string_view or_else) const {
  std::optional<std::uint64_t> value;
  if (json_->is_number_unsigned()) {
    value = json_->get<std::uint64_t>();
  } else if (json_->is_number()) {
    value = exact_count(json_->get<double>());
  }
  if (!value || *value < low || *value > high) {
    reject(fmt::format("a whole number from {} to {}{}{}", low, with_commas(high),
                       or_else.empty() ? "" : ", or ", or_else));
  }
  return *value;
}

}  // namespace uniqbench

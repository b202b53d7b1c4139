// Helpers for the sources that read and write JSON. nlohmann/json is slow to compile, so no header
// includes this one: see json_fwd.hpp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "model/json_fwd.hpp"

namespace uniqbench {

template <class T>
Json null_unless(bool known, const T& value) {
  return known ? Json(value) : Json();
}

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

inline Json null_if_empty(const std::string& text) { return null_unless(!text.empty(), text); }

template <class Items, class Convert>
Json array_of(const Items& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

// Both replace bytes that are not UTF-8.
/// Indented, with a newline at the end.
std::string json_text(const Json& json);
/// On one line, with no newline.
std::string json_line(const Json& json);

inline constexpr std::size_t max_json_keys = 10'000;

enum class JsonSource : std::uint8_t {
  generated,
  hand_written,  ///< It may have comments, and is always checked for repeated keys.
};

/// Throws InputError if the text is not JSON, or is beyond the limits in docs/limits.md.
Json parse_json(std::string_view text, JsonSource source = JsonSource::generated);

// Strict readers, which throw InputError. nlohmann/json would silently turn -1 or 1e300 into a
// count.
std::uint64_t count_in(const Json& value, std::string_view name, std::uint64_t most = UINT64_MAX);
std::uint64_t count_at(const Json& object, const char* key, std::uint64_t most = UINT64_MAX);
/// A time in nanoseconds. Its range is limited, so that sums and ratios of times stay finite.
double time_in(const Json& value);

// Lenient readers. They give null, "" or 0 if the member is missing or has another type.
const Json& member_or_null(const Json& object, const char* key);
std::string text_or_empty(const Json& object, const char* key);
std::uint64_t count_or_zero(const Json& object, const char* key);

/// The exception's message for a user: shortened, and without nlohmann/json's error code.
std::string json_problem(const Json::exception& error);

}  // namespace uniqbench

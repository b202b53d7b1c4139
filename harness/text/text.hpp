// Formats numbers and users' text for messages and tables, and parses numbers that users type.
#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace uniqbench {

/// 1234567 as "1,234,567".
std::string with_commas(std::uint64_t number);
/// "1 cell", "2 cells".
std::string counted(std::uint64_t number, std::string_view noun);
/// Exact, and as short as that allows: "100", "10k", "1M", "258,569".
std::string short_count(std::uint64_t number);
std::string bytes_text(std::uint64_t bytes);
std::string duration_text(double seconds);

/// Returns nothing unless the whole text is a number of type T. An integer may have a `base`.
template <class T, class... Base>
std::optional<T> parse_all(std::string_view text, Base... base) {
  T value{};
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value, base...);
  return result.ec == std::errc{} && result.ptr == end ? std::optional(value) : std::nullopt;
}

std::optional<double> parse_number(std::string_view text);
/// A whole number that is not negative, as digits or as in "1e6".
std::optional<std::uint64_t> parse_count(std::string_view text);
/// The number as a count, if it is whole, not negative, and small enough to be exact.
std::optional<std::uint64_t> exact_count(double number);
/// As in "512MiB" or "1.5 GB".
std::optional<std::uint64_t> parse_bytes(std::string_view text);

/// Control characters and bytes that are not UTF-8 become \xNN, so the text cannot steer a
/// terminal.
std::string printable(std::string_view text);
/// Quotes the text, if it needs that, as one word for a POSIX shell.
std::string shell_word(std::string_view text);

/// "did you mean 'x'? allowed: x, y", without the question if no allowed name is similar.
std::string suggest(std::string_view typed, const std::vector<std::string>& allowed);

}  // namespace uniqbench

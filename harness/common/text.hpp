// Numbers and users' text, to and from the words of messages and tables.
#pragma once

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

std::optional<double> parse_number(std::string_view text);
/// A whole number that is not negative, as digits or as in "1e6".
std::optional<std::uint64_t> parse_count(std::string_view text);
std::optional<std::uint64_t> exact_count(double number);
/// As in "512MiB" or "1.5 GB".
std::optional<std::uint64_t> parse_bytes(std::string_view text);

/// Control characters and bytes that are not UTF-8 become \xNN, so the text cannot steer a
/// terminal.
std::string printable(std::string_view text);
/// One word for a POSIX shell.
std::string shell_word(std::string_view text);

/// "did you mean 'x'? allowed: x, y", without the question if nothing is near.
std::string suggest(std::string_view typed, const std::vector<std::string>& allowed);

}  // namespace uniqbench

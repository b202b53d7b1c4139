#include "text/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <numeric>
#include <utility>

namespace uniqbench {
namespace {

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

/// The length of the UTF-8 character at the start, or 0 if it is malformed or a control character.
std::size_t visible_character(std::string_view text) {
  std::int32_t length = 0;
  UChar32 code = 0;
  // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): inside ICU's macro.
  U8_NEXT(reinterpret_cast<const std::uint8_t*>(text.data()), length, std::ssize(text), code);
  // XML refuses U+FFFE and U+FFFF too.
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code | 1) == 0xffff ? 0 : length;
}

}  // namespace

std::string with_commas(std::uint64_t number) {
  std::string text = std::to_string(number);
  for (std::size_t at = text.size(); at > 3;) text.insert(at -= 3, 1, ',');
  return text;
}

std::string counted(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : "s");
}

std::string short_count(std::uint64_t number) {
  for (const auto& [unit, letter] :
       {std::pair{1'000'000'000U, 'G'}, {1'000'000U, 'M'}, {1000U, 'k'}}) {
    if (number >= unit && number % unit == 0 && number / unit < 1000) {
      return fmt::format("{}{}", number / unit, letter);
    }
  }
  return with_commas(number);
}

std::string bytes_text(std::uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double size = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; size >= 1024; ++unit) size /= 1024;
  return fmt::format("{:.{}f} {}", size, size < 99.95 ? 1 : 0, units.at(unit));
}

std::string duration_text(double seconds) {
  if (seconds < 90) return fmt::format("{:.0f} s", std::max(1.0, seconds));
  if (seconds < 90 * 60) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.1f} h", seconds / 3600);
}

std::optional<double> parse_number(std::string_view text) {
  const auto number = parse_all<double>(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::optional<std::uint64_t> exact_count(double number) {
  // Above 2^53 a double no longer says which whole number was meant.
  if (number < 0 || number > 0x1p53 || number != std::floor(number)) return std::nullopt;
  return static_cast<std::uint64_t>(number);
}

std::optional<std::uint64_t> parse_count(std::string_view text) {
  if (const auto whole = parse_all<std::uint64_t>(text)) return whole;
  // "1.000" may mean one or a thousand.
  if (text.find_first_of("eE") == std::string_view::npos) return std::nullopt;
  const auto number = parse_number(text);
  return number ? exact_count(*number) : std::nullopt;
}

std::optional<std::uint64_t> parse_bytes(std::string_view text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const auto number = parse_number(text.substr(0, digits));
  std::string unit = lower_case(text.substr(digits));
  std::erase(unit, ' ');
  constexpr std::array<std::pair<std::string_view, double>, 9> units{{{"b", 1},
                                                                      {"kb", 1e3},
                                                                      {"mb", 1e6},
                                                                      {"gb", 1e9},
                                                                      {"tb", 1e12},
                                                                      {"kib", 0x1p10},
                                                                      {"mib", 0x1p20},
                                                                      {"gib", 0x1p30},
                                                                      {"tib", 0x1p40}}};
  for (const auto& [name, factor] : units) {
    if (number && unit == name) return exact_count(std::round(*number * factor));
  }
  return std::nullopt;
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = visible_character(text);
    if (length == 0) result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    result += text.substr(0, length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string shell_word(std::string_view text) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-+=:,./@").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, plain)) return std::string(text);
  // Only $'...' can spell out characters that must not be printed.
  const bool escaped = printable(text) != text;
  std::string word;
  for (const char c : text) {
    if (c == '\'') {
      word += escaped ? R"(\')" : R"('\'')";
    } else {
      word.append(escaped && c == '\\' ? 2 : 1, c);
    }
  }
  return fmt::format("{}'{}'", escaped ? "$" : "", printable(word));
}

std::string suggest(std::string_view typed, const std::vector<std::string>& allowed) {
  const std::string text = lower_case(typed.substr(0, 64));
  std::size_t least = std::max<std::size_t>(2, text.size() / 3) + 1;
  std::string question;
  for (const std::string& name : allowed) {
    std::size_t distance = edit_distance(text, name);
    if (text.size() >= 3 && name.starts_with(text)) distance = std::min<std::size_t>(distance, 2);
    if (distance < least && distance < text.size()) {
      least = distance;
      question = fmt::format("did you mean '{}'? ", name);
    }
  }
  return fmt::format("{}allowed: {}", question, fmt::join(allowed, ", "));
}

}  // namespace uniqbench

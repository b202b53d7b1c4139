#include "report/escapes.hpp"

#include <cctype>

#include "text/text.hpp"

namespace uniqbench {
namespace {

bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

std::string xml_character(char c) {
  switch (c) {
    case '&': return "&amp;";
    case '<': return "&lt;";
    case '>': return "&gt;";
    case '"': return "&quot;";
    default: return {c};
  }
}

}  // namespace

std::string markdown_text(std::string_view text) {
  const std::string safe = printable(text);
  const auto in_word = [&](std::size_t at) {
    return at < safe.size() && std::isalnum(static_cast<unsigned char>(safe[at])) != 0;
  };
  std::string result;
  for (std::size_t at = 0; at < safe.size(); ++at) {
    const char c = safe[at];
    const bool emphasis = c == '_' && !(in_word(at - 1) && in_word(at + 1));
    if (emphasis || is_one_of(c, "\\`*[]|~#!$")) result += '\\';
    result += xml_character(c);
    if (c == '@') result += "&#8203;";  // A space of no width, so that no user is mentioned.
  }
  return result;
}

std::string xml_text(std::string_view text) {
  std::string result;
  for (const char c : printable(text)) result += xml_character(c);
  return result;
}

std::string csv_field(std::string_view text) {
  std::string safe = printable(text);
  const std::size_t start = safe.find_first_not_of(' ');
  if (start != std::string::npos && is_one_of(safe[start], "=+-@")) safe.insert(0, 1, '\'');
  if (safe.find_first_of(",;\"") == std::string::npos) return safe;
  std::string quoted = "\"";
  for (const char c : safe) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace uniqbench

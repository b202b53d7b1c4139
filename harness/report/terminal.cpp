#include "report/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "text/text.hpp"

namespace uniqbench {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

bool is_terminal(std::FILE* stream) {
  return isatty(fileno(stream)) != 0 && variable("TERM") != "dumb";
}

Palette Palette::of(std::FILE* stream) {
  return {is_terminal(stream) && variable("NO_COLOR").empty()};
}

std::string Palette::operator()(Style style, std::string_view text) const {
  constexpr std::array codes{"1", "2", "32", "31"};
  if (!coloured) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(style)), text);
}

std::string wrap(std::string_view text, std::size_t indent, std::size_t hanging) {
  const std::string safe = printable(text);
  std::string result;
  // The width is counted in bytes. No character has fewer bytes than columns, so a line always
  // fits.
  for (std::string_view rest = safe; !rest.empty(); indent = hanging) {
    std::size_t length = line_width - indent;
    if (rest.size() <= length) {
      length = rest.size();
    } else if (const std::size_t space = rest.rfind(' ', length);
               space != std::string_view::npos && space > 0) {
      length = space;
    } else {
      while ((static_cast<unsigned char>(rest[length]) & 0xc0) == 0x80) --length;
    }
    result.append(indent, ' ').append(rest.substr(0, length)).append("\n");
    rest.remove_prefix(length);
    if (rest.starts_with(' ')) rest.remove_prefix(1);
  }
  return result;
}

}  // namespace uniqbench

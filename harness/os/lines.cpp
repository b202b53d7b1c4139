#include "os/lines.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "os/system.hpp"
#include "text/errors.hpp"
#include "text/text.hpp"

namespace uniqbench {
namespace {

/// Skips lines that are within the limit. Returns the start of the first line that is too long, or
/// of a line less than `max_line_bytes` from the end. Each jump goes to the last newline within the
/// limit, so few bytes of an ordinary file are looked at.
std::size_t skip_short_lines(std::string_view text, std::size_t begin) {
  while (text.size() - begin > max_line_bytes) {
    const std::size_t end = text.substr(begin, max_line_bytes + 1).find_last_of("\r\n");
    if (end == std::string_view::npos) break;
    begin += end + 1;
  }
  return begin;
}

}  // namespace

std::string read_lines(const fs::path& path, const std::string& name) {
  Reader reader(path);
  const std::size_t size = reader.size();
  std::string text;
  // Reading in chunks lets an endless line be refused early, as too long and not for want of
  // memory.
  for (std::size_t checked = 0; text.size() < size;) {
    const std::size_t before = text.size();
    if (before == 2 * max_line_bytes) {
      require_memory(name, 2 * size);
      text.reserve(size);
    }
    text.resize(std::min(size, before + max_line_bytes));
    const auto room = std::as_writable_bytes(std::span(text).subspan(before));
    if (reader.read(room) < room.size()) throw InputError(name + ": it shrank while being read");
    checked = skip_short_lines(text, checked);
    if (text.size() - checked > max_line_bytes) {
      throw InputError(fmt::format("{}: line {} is longer than the limit of {}", name,
                                   1 + std::count(text.data(), &text[checked], '\n'),
                                   bytes_text(max_line_bytes)));
    }
  }
  return text;
}

}  // namespace uniqbench

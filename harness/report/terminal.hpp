// Wraps and colours text for a terminal.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

namespace uniqbench {

inline constexpr std::size_t line_width = 100;

enum class Style : std::uint8_t { bold, faint, good, bad };

struct Palette {
  bool coloured = false;

  /// Coloured only on a terminal, and not if NO_COLOR is set.
  static Palette of(std::FILE* stream);

  std::string operator()(Style style, std::string_view text) const;
};

/// Whether the stream is a terminal that can redraw a line.
bool is_terminal(std::FILE* stream);

/// Breaks the text into lines of at most `line_width` columns, each with a newline. The first is
/// indented by `indent`, the others by `hanging`. The text is made printable.
std::string wrap(std::string_view text, std::size_t indent = 0, std::size_t hanging = 0);

}  // namespace uniqbench

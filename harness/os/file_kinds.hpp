// Recognises the files that our commands write, by their content and never by their names.
#pragma once

#include <cstdint>
#include <string_view>

#include "os/files.hpp"

namespace uniqbench {

enum class FileKind : std::uint8_t {
  none,           ///< No file is of this kind.
  array,          ///< Any .npy file.
  unique_output,  ///< A .npy file whose header ends in `unique_output_mark`.
  policy,
  page,
  run_markdown,
  run_csv,
  comparison_markdown,
  comparison_csv,
  junit,
  gbench,
  pdf_figure,
  svg_figure,
  png_figure,
  latex_table,
};

/// NumPy closes a header's dict and then pads it with spaces. `uniqbench unique` pads before the
/// closing brace instead. Readers see the same dict, and we can recognise our own output wherever
/// it is copied.
inline constexpr std::string_view unique_output_mark = "  }\n";

/// Also false if the file is not a regular file, or cannot be read.
bool is_of_kind(const fs::path& file, FileKind kind);

}  // namespace uniqbench

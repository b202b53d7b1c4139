// Reads a text file, with a limit on the length of its lines.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "os/files.hpp"

namespace uniqbench {

inline constexpr std::size_t max_line_bytes = std::size_t{4} << 20;

/// Returns the whole of a regular file. Messages call the file `name`. Throws InputError for a line
/// over the limit, and MemoryError unless there is memory for twice the file's size.
std::string read_lines(const fs::path& path, const std::string& name);

}  // namespace uniqbench

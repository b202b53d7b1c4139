// Tells the formats of files apart, by their first bytes and the endings of their names.
#pragma once

#include "keyfiles/unpack.hpp"

namespace uniqbench {

/// Our Python code hands strings over without padding: this magic, their number n, n + 1 offsets
/// and the bytes. The numbers are int64. Such a file counts as "NumPy".
inline constexpr std::string_view packed_strings_magic = "\x93STRINGS";

/// Returns "text", "table" for text that is named .csv or .tsv, "raw", or the name of a format such
/// as "Parquet" or "JSON". Read as text or raw, such a format's own structure would pass for keys.
std::string_view detect_format(const PlainFile& file, const KeyFormat& format);

}  // namespace uniqbench

// Reads keys from text in two steps: the first rows settle where a column stands, and then one pass
// collects its cells. Any doubt about a row is a Refusal that gives the line and the flag for it.
#pragma once

#include "keyfiles/encoding.hpp"
#include "keyfiles/key_reader.hpp"
#include "keyfiles/rows.hpp"

namespace uniqbench {

struct TableLayout {
  Dialect dialect;
  std::size_t width = 1;
  std::size_t column = 0;
  Row header{};             ///< Empty if there is none.
  std::string_view body{};  ///< The text from the first row of keys on.
  std::size_t titles = 0;   ///< The lines above the header or the body, without the blank ones.
  bool is_table = true;     ///< Otherwise each line is a key, just as it is.
};

// `is_table` says whether the file's name ends as a table's does.
TableLayout detect_layout(const Text& text, const KeyFormat& format, bool is_table);
std::vector<KeyReader> read_text(const PlainFile& file, std::span<const KeyFormat> formats,
                                 bool is_table);

}  // namespace uniqbench

// Cuts delimited text into rows of cells, without copying.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace uniqbench {

struct Dialect {
  std::string separator{};  ///< A space means any run of blanks. Without one, a row is one cell.
  bool quoting = true;

  auto operator<=>(const Dialect&) const = default;
};

struct Field {
  std::string_view raw;   ///< Everything between two separators.
  std::string_view text;  ///< Without the blanks and quotes round it. Quotes inside stay doubled.
  bool quoted = false;

  bool is_padded() const { return raw.size() != text.size() + (quoted ? 2 : 0); }
  bool operator==(const Field& other) const { return text == other.text; }
};
using Row = std::vector<Field>;

class RowReader {
 public:
  RowReader(std::string_view text, Dialect dialect) : rest_(text), dialect_(std::move(dialect)) {}

  /// Returns false at the end of the text. A blank line is a row of one empty field.
  bool next(Row& row);
  /// What ended the latest row: "\n", "\r" alone, or nothing where the text ends.
  std::string_view line_end() const { return line_end_; }
  /// The text below the latest row.
  std::string_view rest() const { return rest_; }

 private:
  bool at_separator(std::size_t at) const;
  bool ends_field(std::size_t at) const;
  std::size_t after_blanks(std::size_t at) const;
  std::size_t closing_quote(std::size_t opening) const;
  Field next_field();

  std::string_view rest_;
  Dialect dialect_;
  std::string_view line_end_;
};

/// A line that holds "" is not blank: that is how a table of one column writes an empty cell.
bool is_blank(const Row& row);
std::size_t filled_fields(const Row& row);
/// The whole row, without its line end.
std::string_view text_of(const Row& row);
/// The text without spaces and tabs at its ends.
std::string_view trimmed(std::string_view text);
/// The text with each `from` replaced by `to`.
std::string replaced(std::string_view text, std::string_view from, std::string_view to);

}  // namespace uniqbench

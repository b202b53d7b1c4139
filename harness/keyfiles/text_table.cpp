#include "keyfiles/text_table.hpp"

#include <fmt/ranges.h>

#include <deque>
#include <map>

#include "keyfiles/numbers.hpp"
#include "os/lines.hpp"
#include "os/system.hpp"

namespace uniqbench {
namespace {

/// Beside the text, each cell that is read needs a view and a key.
constexpr std::size_t bytes_per_cell = 24;

bool has_digit(const Field& field) { return std::ranges::any_of(field.text, is_digit); }

/// Whether blanks stand beside a separator of the column, as in a table that is lined up.
bool is_padded_at(const Row& row, std::size_t column) {
  const auto up_to_next = std::span(row).first(std::min(row.size(), column + 2));
  return std::ranges::any_of(up_to_next.subspan(column > 0 ? column - 1 : 0), &Field::is_padded);
}

/// Takes a table's rows one by one, and keeps the cells of one column.
class ColumnCollector {
 public:
  ColumnCollector(const Text& text, const KeyFormat& format, TableLayout layout)
      : text_(text),
        format_(format),
        layout_(std::move(layout)),
        column_{text, format, layout_.dialect.separator == ";"},
        always_padded_(layout_.header.empty() ? layout_.width > 1
                                              : is_padded_at(layout_.header, layout_.column)) {
    column_.cells.reserve(std::ranges::count(layout_.body, '\n') + 1);
  }

  void add(const Row& row, std::string_view line_end) {
    if (line_end == "\r") lone_returns_.add(row[0].raw);
    has_line_feeds_ |= line_end == "\n";
    if (is_blank(row)) {
      ++blank_lines_;
      if (!column_.cells.empty()) blanks_below_keys_.add(row[0].raw);
      return;
    }
    has_gap_ = blanks_below_keys_.count > 0;
    if (std::ranges::any_of(row, &Field::quoted)) note_lines_in_quotes(row);
    const bool is_total = is_total_row(row);
    const bool fits = !is_total && fits_table(row, line_end.empty());
    const Field& field = row[fits ? layout_.column : 0];
    if (row == layout_.header && !header_may_be_key()) {
      ++repeated_headers_;
    } else if (format_.skips(field.text) && (fits || is_total || filled_fields(row) <= 1)) {
      ++skipped_;
    } else if (field.text.empty() && row.size() > 1 && filled_fields(row) == 0 &&
               !has_empty_key()) {
      empty_rows_.add(field.raw);
    } else if (is_total) {
      refuse("line {} is a total; leave it out with {}", text_.line_of(field.raw),
             format_.hint("skip", field.text));
    } else if (!fits) {
      refuse_width(row);
    } else {
      add_key(row, field);
    }
  }

  KeyReader finish(const PlainFile& file) {
    if (column_.cells.empty()) refuse("it has no keys");
    refuse_doubtful_lines();
    std::string detected = describe();
    if (std::optional<Inputs> numbers = numbers_of(column_)) {
      if (kind_of(numbers->dtype) == DTypeKind::floating) {
        refuse_any(empty_rows_,
                   "has only empty cells; give --skip '' to leave such rows out, or --dtype "
                   "float64 to make them NaN");
      }
      return {file, std::move(*numbers), detected};
    }
    if (layout_.is_table && !format_.trim && !always_padded_) {
      refuse_any(
          padded_,
          "has blanks round its key; give --trim no to keep them, or --trim yes to drop them");
    }
    if (text_.encoding.empty()) detected += format_.respell_flags(encoding_hint(layout_.body));
    std::vector<std::string_view>& cells = column_.cells;
    const std::size_t longest = text_.line_of(std::ranges::max(cells, {}, &std::string_view::size));
    std::deque<std::string> unescaped;
    for (const std::size_t i : escaped_) {
      cells[i] = unescaped.emplace_back(replaced(cells[i], "\"\"", "\""));
    }
    Inputs strings{uniq::DType::string};
    strings.append_strings(cells);
    return {file, std::move(strings), detected, fmt::format("line {}", longest)};
  }

 private:
  bool holds_number(std::string_view cell) const {
    return is_number(NumberParser(format_.decimal).parse(cell));
  }

  void add_key(const Row& row, const Field& field) {
    always_padded_ = always_padded_ && is_padded_at(row, layout_.column);
    if (field.is_padded() && !field.quoted) padded_.add(field.raw);
    if (column_.cells.empty()) starts_with_number_ = holds_number(row[0].text);
    const bool has_doubled_quotes = field.quoted && field.text.find('"') != std::string::npos;
    if (has_doubled_quotes) escaped_.push_back(column_.cells.size());
    const bool trims = field.quoted || format_.trim.value_or(layout_.is_table);
    column_.cells.push_back(trims ? field.text : field.raw);
  }

  /// A spreadsheet labels its row of sums in the first column. The sums would pass for keys.
  bool is_total_row(const Row& row) const {
    return layout_.column > 0 && starts_with_number_ && !has_digit(row[0]) &&
           fold_case(row[0].text).find("total") != std::string::npos;
  }

  /// Whether the user has named a dtype in which an empty cell is a key.
  bool has_empty_key() const {
    return format_.dtype == uniq::DType::string ||
           (format_.dtype && kind_of(*format_.dtype) == DTypeKind::floating);
  }

  /// Joined files repeat their header. In a single column of words, though, such a row is a key.
  bool header_may_be_key() const {
    return layout_.width == 1 && (column_.cells.empty() || !holds_number(column_.cells.back()));
  }

  /// Some programs drop a row's last cells if they are empty, and some add one.
  bool fits_table(const Row& row, bool may_be_cut_off) const {
    if (row.size() == layout_.width) return true;
    if (layout_.dialect.separator == " ") {
      // Between blanks, any cell may be the missing one. But an adjacency list or a sparse vector
      // has rows of many widths, which start with their key.
      return layout_.column == 0 && layout_.header.empty() && !row[0].is_padded() &&
             holds_number(row[0].text) && std::ranges::all_of(row, has_digit);
    }
    if (row.size() < layout_.width) {
      return !may_be_cut_off && row.size() > std::max<std::size_t>(layout_.column, 1);
    }
    return std::ranges::all_of(std::span(row).subspan(layout_.width), &std::string_view::empty,
                               &Field::text);
  }

  /// A writer that never quotes may still write a quote, and the next one then swallows the rows
  /// between them. That shows in a quoted cell whose lines would each be a row of the table.
  void note_lines_in_quotes(const Row& row) {
    const std::string_view lines = text_of(row);
    if (lines.find_first_of("\r\n") == std::string_view::npos) return;
    ++rows_of_several_lines_;
    RowReader reader(lines, {layout_.dialect.separator, false});
    bool has_lone_quote = false;
    for (Row line; reader.next(line);) {
      if (!is_blank(line) && line.size() != layout_.width) return;
      has_lone_quote |= line[0].text == "\"";
    }
    if (layout_.width > 1 || has_lone_quote) swallowing_.add(lines);
  }

  void refuse_any(const Tally& lines, std::string_view doubt) const {
    if (lines) refuse("line {} {}", text_.line_of(lines.first), doubt);
  }

  [[noreturn]] void refuse_width(const Row& row) const {
    // Only a footer can be skipped by its text without losing other rows that have the same key.
    const bool is_footer = filled_fields(row) == 1 && !holds_number(row[0].text);
    const std::string remedy =
        is_footer ? "if it is no row, leave it out with " +
                        format_.hint("skip", row[0].text.substr(0, 80))
                  : fmt::format(
                        "quote a cell that holds the separator, or give --separator TEXT if it is "
                        "not '{}', or --quote none if quotes are just letters",
                        separator_name(layout_.dialect.separator));
    refuse("line {} has {}, and the table has {}; {}", text_.line_of(row[0].raw),
           counted(row.size(), "cell"), layout_.width, remedy);
  }

  void refuse_doubtful_lines() const {
    if (!format_.quote && 2 * swallowing_.count > rows_of_several_lines_) {
      refuse_any(swallowing_,
                 "opens a quote that holds further rows; give --quote none if quotes are just "
                 "letters, or --quote double if those lines are one cell");
    }
    if (has_line_feeds_) {
      refuse_any(lone_returns_,
                 "has a carriage return that may end it or be part of a key; quote such a key, or "
                 "save the file with one kind of line end");
    }
    // In one column, a blank line between keys is how Polars and Arrow write a null.
    if (has_gap_ && layout_.width == 1 && layout_.is_table && !format_.skips("")) {
      refuse_any(blanks_below_keys_,
                 "is blank, which in a table of one column may be a missing key; give --skip '' to "
                 "leave such lines out");
    }
  }

  std::string describe() const {
    const auto& [dialect, width, column, header, body, titles, is_table] = layout_;
    std::string words = width > 1 ? fmt::format("column {}", column + 1) : "one key per line";
    if (column < header.size() && !header[column].text.empty()) {
      words = fmt::format("column '{}'", header[column].text.substr(0, 40));
    }
    words += fmt::format(", from line {}", text_.line_of(column_.cells[0]));
    if (width > 1) words += fmt::format(", separated by '{}'", separator_name(dialect.separator));
    if (!text_.encoding.empty()) words += ", in " + text_.encoding;
    std::vector<std::string> skipped;
    for (const auto& [count, what] : {std::pair{titles, "title line"},
                                      {blank_lines_, "blank line"},
                                      {empty_rows_.count, "empty row"},
                                      {repeated_headers_, "repeated header"},
                                      {skipped_, "empty or unwanted cell"}}) {
      if (count > 0) skipped.push_back(counted(count, what));
    }
    if (!skipped.empty()) words += fmt::format("; skipped {}", fmt::join(skipped, ", "));
    return (format_.dtype ? "; " : " (inferred); ") + words;
  }

  const Text& text_;
  const KeyFormat& format_;
  TableLayout layout_;
  Column column_;
  std::vector<std::size_t> escaped_;  ///< The cells in which each quote is doubled.
  bool always_padded_;                ///< The blanks round the keys then only line the table up.
  bool starts_with_number_ = false;   ///< The first row has a number in its first column.
  bool has_gap_ = false;              ///< A row follows one of `blanks_below_keys_`.
  bool has_line_feeds_ = false;
  Tally blanks_below_keys_, empty_rows_, padded_, swallowing_, lone_returns_;
  std::size_t blank_lines_ = 0;
  std::size_t rows_of_several_lines_ = 0;
  std::size_t repeated_headers_ = 0;
  std::size_t skipped_ = 0;
};

}  // namespace

std::vector<KeyReader> read_text(const PlainFile& file, std::span<const KeyFormat> formats,
                                 bool is_table) {
  std::string bytes = read_lines(file.path, file.name);
  const std::size_t lines =
      std::max(std::ranges::count(bytes, '\n'), std::ranges::count(bytes, '\r'));
  require_memory(file.name, bytes.size() + lines * formats.size() * bytes_per_cell);
  const Text text = decode_text(std::move(bytes), formats[0]);
  if (const std::size_t zero = text.content.find('\0'); zero != std::string::npos) {
    refuse(
        "line {} has a zero byte; if the file is UTF-16, give --encoding utf-16le or --encoding "
        "utf-16be",
        text.line_of({&text.content[zero], 1}));
  }
  // All columns share one pass, unless their names were found in different headers.
  std::deque<ColumnCollector> columns;
  std::map<std::pair<const char*, Dialect>, std::vector<ColumnCollector*>> passes;
  for (const KeyFormat& format : formats) {
    const TableLayout layout = detect_layout(text, format, is_table);
    passes[{layout.body.data(), layout.dialect}].push_back(
        &columns.emplace_back(text, format, layout));
  }
  for (const auto& [pass, collectors] : passes) {
    RowReader reader({pass.first, text.content.data() + text.content.size()}, pass.second);
    for (Row row; reader.next(row);) {
      for (ColumnCollector* collector : collectors) collector->add(row, reader.line_end());
    }
  }
  std::vector<KeyReader> readers;
  for (; !columns.empty(); columns.pop_front()) readers.push_back(columns.front().finish(file));
  return readers;
}

}  // namespace uniqbench

// Detects a table's separator, titles and header from its first rows. A line above the keys is left
// out only if it cannot be data.
#include <fmt/ranges.h>

#include <map>

#include "keyfiles/numbers.hpp"
#include "keyfiles/text_table.hpp"

namespace uniqbench {
namespace {

constexpr std::size_t sampled_rows = 200;
/// This keeps a sample of very wide rows small.
constexpr std::size_t sampled_fields = std::size_t{1} << 18;
constexpr std::size_t most_listed_columns = 20;

bool is_sentence(std::string_view text) { return text.find_first_of(" #") != std::string::npos; }
bool has_only_first_cell(const Row& row) { return filled_fields(row) == 1 && !row[0].text.empty(); }

/// A column's name, without the # of a header that is written as a comment.
std::string_view heading_of(std::string_view name) {
  name = trimmed(name);
  return trimmed(name.substr(name.size() > 1 && name.starts_with('#') ? 1 : 0));
}

/// The columns that have exactly that name, or else those that have it in any case.
std::vector<std::size_t> columns_named(const Row& row, std::string_view name) {
  const std::string folded = fold_case(heading_of(name));
  std::vector<std::size_t> exact;
  std::vector<std::size_t> loose;
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (row[i].text == name) exact.push_back(i);
    if (fold_case(heading_of(row[i].text)) == folded) loose.push_back(i);
  }
  return exact.empty() ? loose : exact;
}

/// pandas heads columns that have no names with 0, 1, 2, perhaps after an empty cell.
bool counts_from_zero(const Row& row) {
  const std::size_t first = row[0].text.empty() ? 1 : 0;
  for (std::size_t i = first; i < row.size(); ++i) {
    if (row[i].text != std::to_string(i - first)) return false;
  }
  return true;
}

/// The first rows of a text that are not empty, as one dialect cuts them.
struct TableSample {
  TableSample(std::string_view text, Dialect cut_by, std::optional<DecimalMark> decimal)
      : dialect(std::move(cut_by)), mark(decimal) {
    RowReader reader(text, dialect);
    std::map<std::size_t, std::size_t> counts;
    std::size_t fields = 0;
    for (Row row; rows.size() < sampled_rows && fields < sampled_fields && reader.next(row);) {
      if (is_blank(row) || (row.size() > 1 && filled_fields(row) == 0)) continue;
      // numpy.savetxt writes "# " before its header, and the mark is no cell.
      if (dialect.separator == " " && row.size() > 1 && row[0].text == "#") {
        row[1].raw = {row[0].raw.begin(), row[1].raw.end()};
        row.erase(row.begin());
      }
      if (++counts[row.size()] >= counts[width]) width = row.size();
      fields += row.size();
      rows.push_back(std::move(row));
      text_below.push_back(reader.rest());
    }
    numbers_ahead.resize(width);
    // The first row of the table's width may be the header, so it is not counted.
    for (std::size_t seen = 0; const Row& row : rows) {
      if (row.size() != width || seen++ == 0) continue;
      for (std::size_t i = 0; i < width; ++i) {
        numbers_ahead[i] +=
            (is_number(kind(row[i])) ? 1 : 0) - (kind(row[i]) == CellKind::word ? 1 : 0);
      }
    }
  }

  CellKind kind(const Field& field) const { return NumberParser(mark).parse(field.text); }

  std::size_t numbers_in(const Row& row) const {
    return std::ranges::count_if(row, [&](const Field& field) { return is_number(kind(field)); });
  }

  std::size_t rows_of_width(std::size_t fields, std::size_t from = 0) const {
    return std::ranges::count(std::span(rows).subspan(from), fields, &Row::size);
  }

  /// Whether the row has a cell of such a kind in a column that holds mostly numbers.
  bool has_over_numbers(const Row& row, bool (*is_such)(CellKind)) const {
    for (std::size_t i = 0; i < std::min(row.size(), numbers_ahead.size()); ++i) {
      if (numbers_ahead[i] > 0 && is_such(kind(row[i]))) return true;
    }
    return false;
  }

  bool has_word_over_numbers(const Row& row) const {
    return has_over_numbers(row, [](CellKind cell) { return cell == CellKind::word; });
  }

  bool is_like_header(std::size_t at) const {
    // pandas writes its index with an empty heading, and numbers it from 0.
    const bool heads_index = rows[at][0].text.empty() && numbers_in(rows[at]) == 0 &&
                             at + 1 < rows.size() && rows[at + 1][0].text == "0";
    return heads_index || has_word_over_numbers(rows[at]);
  }

  /// Whether the row has nothing in common with the rows of the table, even if there is no header.
  bool is_sure_title(const Row& row) const {
    if (row.size() == 1 && width > 1 && is_sentence(text_of(row))) return true;
    const bool is_comment = trimmed(text_of(row)).find_first_of("#%") == 0;
    return has_word_over_numbers(row) &&
           (is_comment || row.size() != width || filled_fields(row) == 1);
  }

  /// A row above a header is taken for a title unless this holds.
  bool could_be_data(const Row& row) const {
    if (has_word_over_numbers(row)) return false;
    return has_over_numbers(row, is_number) ||
           filled_fields(row) > (width > 1 || is_sentence(text_of(row)) ? 1 : 0);
  }

  /// The first row from `from` on that is as wide as the table, and more than a padded title.
  std::size_t first_full_row(std::size_t from = 0) const {
    for (std::size_t i = from; i < rows.size(); ++i) {
      if (rows[i].size() == width && (width == 1 || !has_only_first_cell(rows[i]))) return i;
      if (could_be_data(rows[i]) && numbers_in(rows[i]) > 0) return i;
    }
    return from;
  }

  /// The first row that has a column of that name, or else the number of rows.
  std::size_t header_with(std::string_view name) const {
    const auto has_it = [&](const Row& row) {
      return (row.size() > 1 || dialect.separator.empty()) && !columns_named(row, name).empty();
    };
    return std::ranges::find_if(rows, has_it) - rows.begin();
  }

  std::vector<std::string> headings() const {
    std::vector<std::string> names;
    for (const Field& field : rows[first_full_row()]) {
      if (names.size() == most_listed_columns) break;
      names.emplace_back(heading_of(field.text).substr(0, 40));
    }
    return names;
  }

  Dialect dialect;
  std::optional<DecimalMark> mark;
  std::vector<Row> rows;
  std::vector<std::string_view> text_below;  ///< For each row.
  std::size_t width = 1;                     ///< The width of most rows.
  std::vector<int> numbers_ahead;            ///< For each column, its numbers less its words.
};

class LayoutDetector {
 public:
  LayoutDetector(const Text& text, const KeyFormat& format, bool is_table)
      : text_(text), content_(text.content), format_(format), is_table_(is_table) {
    if (format.decimal == DecimalMark::comma && !format.column) std::erase(separators_, ",");
    if (format.read_as != ReadAs::lines) read_preamble();
    if (format.decimal && !format.column) std::erase(separators_, " ");
    if (format.separator) separators_ = {*format.separator};
    if (sample_by("").rows.empty()) refuse("it is empty");
  }

  TableLayout detect() const {
    if (format_.read_as == ReadAs::lines) {
      if (format_.column) refuse("lines have no column to choose");
      return one_column(false);
    }
    const auto number = parse_count(format_.column.value_or(""));
    if (format_.column && !number) return column_by_name(*format_.column);
    const TableSample sample = likeliest_sample();
    if (number && (*number < 1 || *number > sample.width)) {
      refuse("it has {}, numbered from 1, and so no column {}", counted(sample.width, "column"),
             *number);
    }
    if (sample.width == 1) return one_column(is_table_ || format_.read_as || number);
    // A separator at the end of each line makes a second column that is empty.
    if (!number && !std::ranges::all_of(sample.rows, has_only_first_cell)) ask_for_column(sample);
    return column_by_number(sample, number.value_or(1) - 1);
  }

 private:
  /// Reads Excel's "sep=;" line, or the banner, comments and sizes of a Matrix Market file.
  void read_preamble() {
    RowReader reader(content_, {});
    Row row;
    if (!reader.next(row)) return;
    const std::string_view line = row[0].quoted ? row[0].text : row[0].raw;
    if (line.size() >= 5 && fold_case(line.substr(0, 4)) == "sep=" &&
        line.find_first_not_of(line[4], 4) == std::string_view::npos) {
      separators_ = {std::string(1, line[4])};
    } else if (fold_case(line.substr(0, 14)) == "%%matrixmarket") {
      while (is_blank(row) || row[0].text.starts_with('%')) {
        if (!is_blank(row)) ++preamble_;
        if (!reader.next(row)) refuse("it is a Matrix Market file that ends before its sizes");
      }
      separators_ = {" "};
      format_.header = false;
    } else {
      return;
    }
    ++preamble_;
    content_ = reader.rest();
  }

  std::size_t line_of(const Row& row) const { return text_.line_of(row[0].raw); }

  TableSample sample_by(const std::string& separator, bool quoting = true) const {
    return {content_, {separator, quoting && format_.quote != Quote::none}, format_.decimal};
  }

  /// The sample by the separator that scores highest, or the whole lines if all score 0.
  template <class Score>
  TableSample best_sample(Score score) const {
    TableSample best = sample_by("");
    for (std::size_t most = 0; const std::string& separator : separators_) {
      TableSample sample = sample_by(separator);
      const std::size_t rows = sample.rows.empty() ? 0 : score(sample);
      if (rows > most) best = std::move(sample);
      most = std::max(most, rows);
    }
    return best;
  }

  /// The likeliest separator is the one that gives most rows one width.
  TableSample likeliest_sample() const {
    TableSample best = best_sample([&](const TableSample& sample) {
      const std::size_t alike = sample.rows_of_width(sample.width);
      // If the user asks for a column, rows of many widths count as cut too.
      const std::size_t cut = format_.column ? sample.rows.size() - sample.rows_of_width(1) : alike;
      // Names and sentences have spaces too.
      const bool is_prose = sample.dialect.separator == " " && separators_.size() > 1 &&
                            (is_table_ || !format_.column) &&
                            sample.numbers_in(sample.rows.back()) < sample.width;
      const bool cuts_most = 2 * cut > sample.rows.size() && (sample.width > 1 || cut > alike);
      return cuts_most && !is_prose ? alike : 0;
    });
    if (!best.dialect.separator.empty()) best.width = std::max<std::size_t>(best.width, 2);
    return best;
  }

  /// The keys start at row `start`, or below it if it is the header.
  TableLayout layout_from(const TableSample& sample, std::size_t start, bool header,
                          std::size_t column) const {
    const Row& row = sample.rows[start];
    for (const Row& above : std::span(sample.rows).first(start)) {
      if (!header || format_.header || !sample.could_be_data(above)) continue;
      refuse(
          "line {} may hold a key, but stands above the header in line {}; give --header yes if it "
          "is a title",
          line_of(above), line_of(row));
    }
    std::string_view body =
        start == 0 ? content_ : std::string_view(row[0].raw.begin(), content_.end());
    if (header) body = sample.text_below[start];
    return {sample.dialect, sample.width, column, header ? row : Row{}, body, preamble_ + start};
  }

  TableLayout column_by_name(const std::string& name) const {
    if (format_.header == false) refuse("without a header, a column has only a number");
    // The likeliest separator is the one that gives most rows the width of the header.
    TableSample best = best_sample([&](const TableSample& sample) {
      const std::size_t at = sample.header_with(name);
      const std::size_t alike =
          at < sample.rows.size() ? sample.rows_of_width(sample.rows[at].size(), at) : 0;
      return alike >= sample.rows_of_width(1, at) ? alike : 0;
    });
    const std::size_t at = best.header_with(name);
    if (at == best.rows.size()) {
      best = likeliest_sample();
      refuse("it has no column '{}'; {}{}", name, suggest(name, best.headings()),
             encoding_hint(text_of(best.rows[best.first_full_row()])));
    }
    const auto columns = columns_named(best.rows[at], name);
    if (columns.size() > 1) {
      refuse("line {} has '{}' twice; choose by number, as with --column {}",
             line_of(best.rows[at]), name, columns[0] + 1);
    }
    TableLayout layout = layout_from(best, at, true, columns[0]);
    layout.width = layout.header.size();
    return layout;
  }

  [[noreturn]] void ask_for_column(const TableSample& sample) const {
    const bool may_be_decimal =
        sample.dialect.separator == "," && sample.numbers_in(sample.rows.back()) == 2;
    refuse(
        "line {} has {} ({}); choose one by name or number, as with --column 1, or take whole "
        "lines with --read-as lines{}",
        line_of(sample.rows[sample.first_full_row()]), counted(sample.width, "column"),
        fmt::join(sample.headings(), ", "),
        may_be_decimal ? ", or decimal commas with --decimal comma" : "");
  }

  [[noreturn]] void ask_for_header(const Row& row) const {
    refuse("line {} may be a header or hold a key; say which with --header yes or --header no",
           line_of(row));
  }

  TableLayout column_by_number(const TableSample& sample, std::size_t column) const {
    const std::vector<Row>& rows = sample.rows;
    std::size_t first = 0;
    while (first + 1 < rows.size() && sample.is_sure_title(rows[first])) ++first;
    if (format_.header == false) return layout_from(sample, first, false, column);
    std::size_t at = sample.first_full_row(first);
    // A header that is a comment, or lacks the rows' last separator, was taken for a title above.
    if (first > 0 && !sample.is_like_header(at) && !counts_from_zero(rows[at]) &&
        sample.is_like_header(first - 1) && sample.numbers_in(rows[first - 1]) == 0 &&
        filled_fields(rows[first - 1]) >= filled_fields(rows[at])) {
      at = first - 1;
    }
    const bool has_numbers = sample.numbers_in(rows[at]) > 0;
    // With no header below it, a row that has only its first cell may be a header or hold a key.
    if (at > first && has_numbers && !sample.is_like_header(at)) {
      if (!format_.header) ask_for_header(rows[first]);
      at = first;
    }
    if (format_.header) return layout_from(sample, at, true, column);
    const auto is_hex = [](const Field& field) { return parse_hex(field.text).has_value(); };
    if (sample.is_like_header(at) == has_numbers || (at == 0 && counts_from_zero(rows[at])) ||
        (!has_numbers && format_.hex && std::ranges::all_of(rows[at], is_hex))) {
      ask_for_header(rows[at]);
    }
    return layout_from(sample, has_numbers ? first : at, !has_numbers, column);
  }

  /// A word above numbers is a header, and sentences above it are titles. A word above other words
  /// is a key, unless the file is a table, where it may be either.
  TableLayout one_column(bool is_table) const {
    const TableSample sample = sample_by("", is_table);
    const std::vector<Row>& rows = sample.rows;
    const auto is_word = [&](const Row& row) {
      return sample.kind(row[0]) == CellKind::word && !(format_.hex && parse_hex(row[0].text));
    };
    std::size_t words = 0;  // The rows down to the last word before any number.
    bool below_titles = true;
    for (std::size_t i = 0; i < rows.size() && (is_word(rows[i]) || rows[i][0].text.empty()); ++i) {
      if (!is_word(rows[i])) continue;
      if (words > 0) below_titles &= is_sentence(rows[words - 1][0].text);
      words = i + 1;
    }
    const auto below = std::span(rows).subspan(words);
    const bool headed =
        words > 0 && below_titles && 2 * std::ranges::count_if(below, is_word) < std::ssize(below);
    if (is_table && !headed && !format_.header &&
        (sample.kind(rows[0][0]) == CellKind::word || counts_from_zero(rows[0]))) {
      ask_for_header(rows[0]);
    }
    const bool header = format_.header.value_or(headed);
    TableLayout layout = layout_from(sample, header && headed ? words - 1 : 0, header, 0);
    layout.is_table = is_table;
    return layout;
  }

  const Text& text_;
  std::string_view content_;
  KeyFormat format_;
  /// A tie goes to the earlier one, since the later ones are more often part of a key.
  std::vector<std::string> separators_{"\t", ";", "|", ",", " "};
  bool is_table_;
  std::size_t preamble_ = 0;  ///< The lines above `content_`.
};

}  // namespace

TableLayout detect_layout(const Text& text, const KeyFormat& format, bool is_table) {
  return LayoutDetector(text, format, is_table).detect();
}

}  // namespace uniqbench

#include "keyfiles/numbers.hpp"

#include <limits>

#include "keyfiles/rows.hpp"
#include "uniq/unique.hpp"

namespace uniqbench {
namespace {

using uniq::DType;

constexpr std::array missing_words{"NA",   "N/A",  "n/a",  "#N/A", "<NA>", "NULL",
                                   "null", "Null", "None", "\\N",  "-"};
constexpr std::string_view typeset_minus = "\u2212";
constexpr std::size_t most_shown_letters = 60;
constexpr std::uint64_t largest_exact_in_double = std::uint64_t{1} << 53;

constexpr const char* or_as_text = ", or --dtype string to read all as text";
constexpr const char* ambiguous_mark =
    "has a mark that may be decimal or group thousands; give --decimal comma or --decimal point to "
    "name the decimal one";

std::string_view without_sign(std::string_view text) {
  return text.substr(text.starts_with('-') ? 1 : 0);
}

/// A plain number is one that std::from_chars takes: it has a decimal point and no groups.
CellKind kind_of_plain(std::string_view text) {
  const std::string_view digits = without_sign(text);
  if (digits.empty()) return CellKind::word;
  const bool is_whole = std::ranges::all_of(digits, is_digit);
  double value = 0;
  const char* end = text.data() + text.size();
  if (!is_whole && std::from_chars(text.data(), end, value).ptr != end) return CellKind::word;
  if (digits.size() > 1 && digits[0] == '0' && is_digit(digits[1])) return CellKind::leading_zero;
  if (is_whole) return CellKind::integer;
  return is_digit(digits[0]) || digits[0] == '.' ? CellKind::real : CellKind::not_finite;
}

/// Makes a number plain, or returns "" if its groups are not of three digits.
std::string without_groups(std::string_view number, DecimalMark mark) {
  std::string text(number);
  std::ranges::replace(text, mark == DecimalMark::comma ? '.' : ',', ' ');
  std::ranges::replace(text, ',', '.');
  // No-break spaces and the Swiss apostrophe group thousands too.
  for (const char* other : {"\u00a0", "\u202f", "'", "\u2019"}) text = replaced(text, other, " ");
  if (text.find(' ') == std::string::npos) return text;
  const std::string_view whole = without_sign(std::string_view(text).substr(0, text.find('.')));
  if (whole.size() % 4 == 0 || whole[0] == '0' || text.rfind(' ') > text.find('.')) return "";
  for (std::size_t i = 0; i < whole.size(); ++i) {
    if ((whole.size() - i) % 4 == 0 ? whole[i] != ' ' : !is_digit(whole[i])) return "";
  }
  std::erase(text, ' ');
  return text;
}

bool is_number_with(std::string_view text, DecimalMark mark) {
  return is_number(kind_of_plain(without_groups(text, mark)));
}

/// Whether a real such as 1.234 would be a whole number if the decimal mark were a comma.
bool may_group_thousands(std::string_view plain, const KeyFormat& format) {
  return !format.decimal && plain.find('.') != std::string_view::npos &&
         is_number_with(plain, DecimalMark::comma);
}

/// The sign and digits of a plain number that is whole, such as 12.0 or 1.200e+01. Gives nothing
/// for 1.2e+15, which is how a spreadsheet shows an id that it has cut short.
std::optional<std::string> whole_digits(std::string_view plain) {
  const std::size_t e = std::min(plain.find_first_of("eE"), plain.size());
  const std::string_view exponent = e < plain.size() ? plain.substr(e + 1) : "0";
  const auto shift = parse_count(exponent.substr(exponent.starts_with('+') ? 1 : 0));
  const std::size_t point = std::min(plain.find('.'), e);
  const std::string_view fraction = plain.substr(0, e).substr(std::min(point + 1, e));
  if (!shift || *shift > fraction.size()) return std::nullopt;
  if (fraction.find_first_not_of('0', *shift) != std::string_view::npos) return std::nullopt;
  return std::string(plain.substr(0, point)).append(fraction.substr(0, *shift));
}

[[noreturn]] void refuse_cell(const Column& column, std::string_view cell, std::string_view cause) {
  const std::string subject =
      trimmed(cell).empty() ? "the cell" : fmt::format("'{}'", cell.substr(0, most_shown_letters));
  refuse("line {}: {} {}{}", column.text.line_of(cell), subject, cause, encoding_hint(cell));
}

std::string skip_hint(const Column& column, std::string_view cell) {
  const std::string_view shown = trimmed(cell).substr(0, most_shown_letters);
  return "; give " + column.format.hint("skip", shown) + " to leave such cells out";
}

/// Counts a column's cells by everything that bears on its dtype.
struct ColumnProfile {
  explicit ColumnProfile(const Column& column) {
    NumberParser parser(column.format.decimal);
    for (const std::string_view cell : column.cells) {
      const CellKind kind = parser.parse(cell);
      by_kind.at(static_cast<std::size_t>(kind)).add(cell);
      numbers += is_number(kind) ? 1 : 0;
      if (kind == CellKind::integer) add_integer(cell, parser.plain());
      if (kind == CellKind::real) add_real(cell, parser.plain(), column);
    }
  }

  const Tally& operator[](CellKind kind) const {
    return by_kind.at(static_cast<std::size_t>(kind));
  }

  void add_integer(std::string_view cell, std::string_view plain) {
    const auto size = parse_count(without_sign(plain));
    if (plain.starts_with('-')) negative.add(cell);
    if (!size || *size > largest_exact_in_double) beyond_double.add(cell);
    if (!parse_all<std::int64_t>(plain)) beyond_int64.add(cell);
    if (!size) beyond_uint64.add(cell);
  }

  void add_real(std::string_view cell, std::string_view plain, const Column& column) {
    if (column.has_semicolons && may_group_thousands(plain, column.format)) grouped.add(cell);
    if (fractional) return;  // A fraction shows that the reals are measurements, and not ids.
    if (const auto digits = whole_digits(plain)) {
      const auto size = parse_count(without_sign(*digits));
      if (!size || *size > largest_exact_in_double) long_whole.add(cell);
    } else {
      (plain.find("E+1") == std::string_view::npos ? fractional : shortened).add(cell);
    }
  }

  std::array<Tally, static_cast<std::size_t>(CellKind::ambiguous) + 1> by_kind{};
  std::size_t numbers = 0;
  Tally negative, beyond_double, beyond_int64, beyond_uint64;  ///< Of the integers.
  Tally grouped, fractional, long_whole, shortened;            ///< Of the reals.
};

DType infer_dtype(const Column& column) {
  using enum CellKind;
  const ColumnProfile cells(column);
  const auto refuse_any = [&](const Tally& tally, const std::string& cause) {
    if (tally) refuse_cell(column, tally.first, cause);
  };
  const bool is_text = cells[word].count > cells.numbers || cells.numbers == 0;
  // A float64 would merge long ids, so it is never advised for them.
  const bool has_long_ids = cells.beyond_double || cells.long_whole;
  refuse_any(cells[empty], "is empty" + skip_hint(column, "") +
                               (is_text || cells[word] || has_long_ids
                                    ? ", or --dtype string to make them keys"
                                    : ", or --dtype float64 to make them NaN"));
  if (is_text) return DType::string;

  for (const Tally& words : {cells[word], cells[missing]}) {
    const std::string remedy =
        parse_hex(words.first) ? "; give --dtype hex" : skip_hint(column, words.first);
    refuse_any(words, "stands among " + counted(cells.numbers, "number") + remedy + or_as_text);
  }
  refuse_any(cells[ambiguous], ambiguous_mark);
  if (cells.grouped.count == cells[real].count) refuse_any(cells.grouped, ambiguous_mark);
  refuse_any(cells[leading_zero], fmt::format("has a leading zero; give --dtype string to read all "
                                              "as text, or --dtype {} to drop such zeros",
                                              cells[real] ? "float64" : "int64"));

  if (cells[real] || !cells[integer]) {
    refuse_any(cells.beyond_double,
               "is too long for a float64, which other cells are; give --dtype string to read all "
               "as text, or --dtype float64 to round it");
    if (cells.fractional) return DType::float64;
    refuse_any(cells.shortened,
               "may be an id that a spreadsheet has cut short; give --dtype float64 if it is not");
    refuse_any(
        cells.long_whole,
        "is whole, and too long for a float64; give --dtype int64, or --dtype float64 to round it");
    return DType::float64;
  }
  refuse_any(cells[not_finite], "stands among integers" +
                                    skip_hint(column, cells[not_finite].first) +
                                    (has_long_ids ? or_as_text : ", or --dtype float64"));
  refuse_any(cells.beyond_uint64, "needs over 64 bits; give --dtype string to read all as text");
  if (!cells.negative) return cells.beyond_int64 ? DType::uint64 : DType::int64;
  refuse_any(cells.beyond_int64,
             "is beyond int64, and the negative keys rule out uint64; give --dtype string to read "
             "all as text");
  return DType::int64;
}

std::optional<std::uint64_t> integer_bits(DType dtype, std::string_view digits) {
  const std::size_t spare_bits = dtype == DType::boolean ? 63 : 64 - 8 * uniq::size_of(dtype);
  if (kind_of(dtype) == DTypeKind::signed_integer) {
    const auto value = parse_all<std::int64_t>(digits);
    const std::int64_t most = std::numeric_limits<std::int64_t>::max() >> spare_bits;
    if (!value || *value > most || *value < -most - 1) return std::nullopt;
    return static_cast<std::uint64_t>(*value);
  }
  const auto value = parse_all<std::uint64_t>(digits);
  return value && *value <= ~std::uint64_t{0} >> spare_bits ? value : std::nullopt;
}

template <class Float, class Bits>
std::optional<std::uint64_t> bits_of_float(std::string_view plain) {
  if (const auto value = parse_all<Float>(plain)) return std::bit_cast<Bits>(*value);
  return std::nullopt;
}

std::optional<std::uint64_t> number_bits(DType dtype, std::string_view plain) {
  if (dtype == DType::float64) return bits_of_float<double, std::uint64_t>(plain);
  if (dtype == DType::float32) return bits_of_float<float, std::uint32_t>(plain);
  if (const auto bits = integer_bits(dtype, plain)) return bits;
  return integer_bits(dtype, whole_digits(plain).value_or(""));
}

std::uint64_t bits_of_cell(const Column& column, std::string_view cell, DType dtype) {
  NumberParser parser(column.format.decimal);
  const bool floating = kind_of(dtype) == DTypeKind::floating;
  std::optional<std::uint64_t> bits;
  if (column.format.hex) {
    bits = parse_hex(cell);
  } else if (const CellKind kind = parser.parse(cell); is_number(kind)) {
    const bool is_ambiguous =
        kind == CellKind::ambiguous ||
        (kind == CellKind::real && !floating && may_group_thousands(parser.plain(), column.format));
    if (is_ambiguous) refuse_cell(column, cell, ambiguous_mark);
    bits = number_bits(dtype, parser.plain());
  } else if (kind == CellKind::empty && floating) {
    bits = number_bits(dtype, "nan");
  }
  if (bits) return *bits;
  const std::string wanted =
      column.format.hex ? "hexadecimal number of up to 64 bits" : name_of(dtype);
  refuse_cell(column, cell,
              (trimmed(cell).empty() ? "is empty" : "is no " + wanted) + skip_hint(column, cell) +
                  (column.format.hex ? or_as_text : ", or another dtype"));
}

/// A double holds about 16 digits, so numbers that differ only in later ones would become one key.
/// Two numbers that round to one double are equal if their significant digits are.
void refuse_merged_numbers(const Column& column, const std::vector<std::uint64_t>& bits) {
  const auto significant_digits = [&](std::string_view cell) {
    std::string digits(cell.substr(0, cell.find_first_of("eE")));
    std::erase_if(digits, [](char c) { return !is_digit(c); });
    digits.erase(digits.find_last_not_of('0') + 1);
    return digits.erase(0, digits.find_first_not_of('0'));
  };
  const auto groups =
      uniq::unique(bits, {.order = uniq::Order::any, .inverse = true, .first_index = true});
  for (std::size_t i = 0; i < bits.size(); ++i) {
    const std::string_view cell = column.cells[i];
    const std::string_view first = column.cells[groups.first_index[groups.inverse[i]]];
    if (cell == first || significant_digits(cell) == significant_digits(first)) continue;
    refuse_cell(column, cell,
                fmt::format("is another number than that of line {}, but the same float64; give "
                            "--dtype string to read all as text, or --dtype float64 to merge them",
                            column.text.line_of(first)));
  }
}

/// The fast path for the commonest column: int64 ids without leading zeros. Returns whether all the
/// cells were such.
bool read_plain_ids(const Column& column, std::vector<std::uint64_t>& bits) {
  for (std::size_t i = 0; const std::string_view cell : column.cells) {
    const auto id = parse_all<std::int64_t>(cell);
    if (!id || (without_sign(cell).starts_with('0') && cell.size() > 1)) return false;
    bits[i++] = *id;
  }
  return true;
}

}  // namespace

CellKind NumberParser::parse(std::string_view cell) {
  plain_ = trimmed(cell);
  // In a file of lines, a key still has its quotes.
  if (plain_.size() > 1 && plain_.starts_with('"') && plain_.ends_with('"')) {
    plain_ = trimmed(plain_.substr(1, plain_.size() - 2));
  }
  if (plain_.empty()) return CellKind::empty;
  if (std::ranges::all_of(plain_, is_digit)) return kind_of_plain(plain_);
  if (std::ranges::count(missing_words, plain_) > 0) return CellKind::missing;
  if (plain_.starts_with(typeset_minus)) {
    plain_ = rewritten_.assign("-").append(plain_.substr(typeset_minus.size()));
  } else if (plain_.starts_with('+') && !plain_.starts_with("+-")) {
    plain_.remove_prefix(1);
  }
  if (mark_) plain_ = rewritten_ = without_groups(plain_, *mark_);
  const CellKind kind = kind_of_plain(plain_);
  const bool is_ambiguous =
      !mark_ && kind == CellKind::word && !plain_.empty() && is_digit(plain_.back()) &&
      (is_number_with(plain_, DecimalMark::point) || is_number_with(plain_, DecimalMark::comma));
  return is_ambiguous ? CellKind::ambiguous : kind;
}

std::optional<std::uint64_t> parse_hex(std::string_view cell) {
  cell = trimmed(cell);
  if (cell.starts_with("0x") || cell.starts_with("0X")) cell.remove_prefix(2);
  return parse_all<std::uint64_t>(cell, 16);
}

std::optional<Inputs> numbers_of(const Column& column) {
  const std::optional<DType> given = column.format.dtype;
  std::vector<std::uint64_t> bits(column.cells.size());
  Inputs inputs{DType::int64};
  if (given || !read_plain_ids(column, bits)) {
    const DType dtype = inputs.dtype = given ? *given : infer_dtype(column);
    if (dtype == DType::string) return std::nullopt;
    if (dtype == DType::float16 || dtype == DType::bfloat16) {
      refuse("text is not read as {}; give --dtype float32", name_of(dtype));
    }
    std::ranges::transform(column.cells, bits.begin(), [&](std::string_view cell) {
      return bits_of_cell(column, cell, dtype);
    });
    if (dtype == DType::float64 && !given) refuse_merged_numbers(column, bits);
  }
  inputs.append(bits);
  return inputs;
}

}  // namespace uniqbench

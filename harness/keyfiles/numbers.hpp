// Reads the numbers in cells of text. An integer never passes through a double.
#pragma once

#include "keyfiles/encoding.hpp"
#include "model/inputs.hpp"

namespace uniqbench {

enum class CellKind : std::uint8_t {
  empty,
  missing,  ///< NULL, N/A and the like.
  word,
  // The rest are numbers.
  integer,
  leading_zero,  ///< 007
  real,          ///< 1.5 or 1e6
  not_finite,    ///< nan or inf
  ambiguous,     ///< 1,5 or 1,234,567, where the decimal mark is not known.
};

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_number(CellKind kind) { return kind >= CellKind::integer; }

class NumberParser {
 public:
  explicit NumberParser(std::optional<DecimalMark> mark) : mark_(mark) {}

  CellKind parse(std::string_view cell);
  /// The latest number as std::from_chars takes it, unless it was ambiguous.
  std::string_view plain() const { return plain_; }

 private:
  std::optional<DecimalMark> mark_;
  std::string_view plain_;
  std::string rewritten_;
};

/// The cell may start with "0x".
std::optional<std::uint64_t> parse_hex(std::string_view cell);

/// Counts the cells or lines that have some property, and remembers the first for a message.
struct Tally {
  std::size_t count = 0;
  std::string_view first{};

  void add(std::string_view cell) {
    if (count++ == 0) first = cell;
  }
  explicit operator bool() const { return count > 0; }
};

struct Column {
  const Text& text;
  const KeyFormat& format;
  bool has_semicolons;  ///< Semicolons between cells suggest that the decimal mark is a comma.
  std::vector<std::string_view> cells{};  ///< Views into the text.
};

/// Gives the cells as the format's dtype, or else as int64, uint64 or float64. Gives nothing if the
/// keys are strings. Throws Refusal.
std::optional<Inputs> numbers_of(const Column& column);

}  // namespace uniqbench

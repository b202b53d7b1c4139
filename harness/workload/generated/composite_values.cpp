#include "workload/generated/composite_values.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "workload/generated/key_values.hpp"

namespace uniqbench {
namespace {

constexpr std::size_t letters = 26;
constexpr std::size_t longest_tail = 15;

/// base^exponent, or `limit` if that is less.
std::size_t power_up_to(std::size_t base, std::size_t exponent, std::size_t limit) {
  if (base < 2) return std::min(base, limit);
  std::size_t result = 1;
  for (std::size_t i = 0; i < exponent; ++i) {
    if (result > limit / base) return limit;
    result *= base;
  }
  return result;
}

/// How many digits it takes to number `count` things. At least one.
std::size_t digits_for(std::size_t count, std::size_t base) {
  std::size_t digits = 1;
  while (power_up_to(base, digits, count) < count) ++digits;
  return digits;
}

/// Dense rows fill the smallest grid that holds them. Other rows use as many values per column as
/// they can.
std::size_t values_per_column(const Generated& spec) {
  const std::size_t most = count_key_values(spec.dtype, spec.key_range, spec.distinct);
  if (spec.key_range.kind != KeyRange::Kind::dense || spec.columns == 1) return most;
  std::size_t side = 1;
  while (power_up_to(side, spec.columns, spec.distinct) < spec.distinct) ++side;
  return side;
}

}  // namespace

std::size_t count_values(const Generated& spec, std::size_t limit) {
  if (spec.dtype == uniq::DType::string) return limit;
  return power_up_to(count_key_values(spec.dtype, spec.key_range, limit),
                     std::max<std::size_t>(spec.columns, 1), limit);
}

std::vector<std::uint64_t> choose_rows(const Generated& spec, const Random& random) {
  const std::size_t base = values_per_column(spec);
  const auto values = choose_key_values(spec.dtype, spec.key_range, base, random);
  // The first columns hold the digits of the row's number, which makes the rows distinct. The rest
  // are random.
  const std::size_t spelled = digits_for(spec.distinct, base);
  Random filler = random.split("columns");
  std::vector<std::uint64_t> rows(spec.distinct * spec.columns);
  for (std::size_t number = 0; number < spec.distinct; ++number) {
    const std::span row = std::span(rows).subspan(number * spec.columns, spec.columns);
    for (std::size_t column = spelled, rest = number; column-- > 0; rest /= base) {
      row[column] = values[rest % base];
    }
    for (std::uint64_t& bits : row.subspan(spelled)) bits = values[filler.below(base)];
  }
  return rows;
}

std::vector<std::string> choose_strings(const Generated& spec, Random random) {
  const std::size_t spelled = digits_for(spec.distinct, letters);
  const std::size_t step = power_up_to(letters, spelled, ~std::size_t{0}) / spec.distinct;
  std::vector<std::string> strings(spec.distinct);
  for (std::size_t number = 0; number < spec.distinct; ++number) {
    std::string& text = strings[number];
    if (spec.key_range.kind == KeyRange::Kind::dense) {
      text = fmt::format("id-{:012}", number);
      continue;
    }
    text.resize(spelled + random.below(longest_tail + 1));
    std::size_t rest = number * step + random.below(step);
    for (std::size_t at = text.size(); at-- > 0;) {
      const std::size_t letter =
          at < spelled ? std::exchange(rest, rest / letters) % letters : random.below(letters);
      text[at] = static_cast<char>('a' + letter);
    }
  }
  return strings;
}

}  // namespace uniqbench

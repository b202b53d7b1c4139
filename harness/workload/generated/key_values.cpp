#include "workload/generated/key_values.hpp"

#include <tbb/parallel_sort.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <type_traits>

#include "model/elements.hpp"

namespace uniqbench {
namespace {

using uniq::DType;

/// Drawing at random and dropping repeats is quick while at most one value in this many is needed.
/// Otherwise all values are listed, and some picked.
constexpr std::size_t draw_ratio = 4;

template <class Draw>
auto draw_distinct(std::size_t count, Draw draw) {
  std::vector<decltype(draw())> values;
  values.reserve(count);
  while (values.size() < count) {
    const auto kept = std::ssize(values);
    while (values.size() < count) values.push_back(draw());
    tbb::parallel_sort(values.begin() + kept, values.end());
    std::inplace_merge(values.begin(), values.begin() + kept, values.end());
    values.erase(std::unique(values.begin(), values.end()), values.end());
  }
  return values;
}

template <class T>
std::vector<T> pick(std::vector<T> values, std::size_t count, Random& random) {
  random.shuffle(values);
  values.resize(count);
  std::sort(values.begin(), values.end());
  return values;
}

std::uint64_t all_ones(DType dtype) { return ~std::uint64_t{0} >> (64 - 8 * uniq::size_of(dtype)); }

// Sparse keys. A dtype's values are numbered from the lowest up.

std::uint64_t last_ordinal(DType dtype) {
  if (dtype == DType::boolean) return 1;
  if (kind_of(dtype) != DTypeKind::floating) return all_ones(dtype);
  return 2 * (float_format(dtype).infinity() - 1);
}

std::uint64_t bits_at(DType dtype, std::uint64_t ordinal) {
  if (kind_of(dtype) == DTypeKind::signed_integer) return ordinal ^ (all_ones(dtype) / 2 + 1);
  if (kind_of(dtype) != DTypeKind::floating) return ordinal;
  const FloatFormat format = float_format(dtype);
  const std::uint64_t zero = format.infinity() - 1;
  return ordinal < zero ? format.sign() | (zero - ordinal) : ordinal - zero;
}

std::vector<std::uint64_t> sparse_keys(DType dtype, std::size_t count, Random& random) {
  const std::uint64_t last = last_ordinal(dtype);
  std::vector<std::uint64_t> keys;
  if (last / draw_ratio >= count) {
    keys = draw_distinct(count,
                         [&] { return last + 1 == 0 ? random.next() : random.below(last + 1); });
  } else {
    keys.resize(last + 1);
    std::iota(keys.begin(), keys.end(), 0);
    keys = pick(std::move(keys), count, random);
  }
  for (std::uint64_t& key : keys) key = bits_at(dtype, key);
  return keys;
}

// Dense and strided keys: 0, 1, 2, ... times 2^shift.

/// The last factor up to which the dtype holds every multiple exactly.
std::uint64_t last_factor(DType dtype, int shift) {
  if (kind_of(dtype) == DTypeKind::floating) {
    const FloatFormat format = float_format(dtype);
    const double largest = float_value(dtype, format.infinity() - 1);
    return static_cast<std::uint64_t>(
        std::min(std::ldexp(2, format.mantissa_bits), std::ldexp(largest, -shift)));
  }
  const std::uint64_t largest =
      last_ordinal(dtype) >> (kind_of(dtype) == DTypeKind::signed_integer ? 1 : 0);
  return shift < 64 ? largest >> shift : 0;
}

int given_shift(const KeyRange& range) { return range.stride > 0 ? std::ilogb(range.stride) : 0; }

std::vector<std::uint64_t> multiples(DType dtype, const KeyRange& range, std::size_t count) {
  std::vector<std::uint64_t> keys(count);
  if (count == 1) return keys;
  int shift = given_shift(range);
  if (range.kind == KeyRange::Kind::strided && range.stride == 0) {
    while (last_factor(dtype, shift + 1) >= count - 1) ++shift;
  }
  const bool floating = kind_of(dtype) == DTypeKind::floating;
  for (std::uint64_t i = 0; i < count; ++i) {
    keys[i] = floating ? float_bits(dtype, std::ldexp(static_cast<double>(i), shift)) : i << shift;
  }
  return keys;
}

// Uniform floats. In a narrow range many mantissas round to the same value.

template <class Float>
class UniformFloats {
 public:
  explicit UniformFloats(const KeyRange& range) {
    constexpr double largest = std::numeric_limits<Float>::max();
    if (range.low < -largest || range.high > largest) return;
    low_ = static_cast<Float>(range.low);
    high_ = static_cast<Float>(range.high);
  }

  /// Calls `visit` with each value in ascending order, `limit` times at most. Returns how often.
  template <class Visit>
  std::size_t walk(std::size_t limit, Visit visit) const {
    if (low_ >= high_ || !std::isfinite(high_ - low_)) return 0;
    std::size_t seen = 0;
    for (std::uint64_t at = 0; at < mantissas && seen < limit; at = next_value(at), ++seen) {
      visit(value(at));
    }
    return seen;
  }

  std::size_t count(std::size_t limit) const {
    return walk(limit, [](Float /*value*/) {});
  }

  std::vector<std::uint64_t> keys(std::size_t wanted, Random& random) const {
    const std::size_t plenty = draw_ratio * wanted;
    std::vector<Float> values;
    if (count(plenty) == plenty) {
      values = draw_distinct(wanted, [&] { return value(random.below(mantissas)); });
    } else {
      walk(plenty, [&](Float found) { values.push_back(found); });
      values = pick(std::move(values), wanted, random);
    }
    using Bits = std::conditional_t<sizeof(Float) == 4, std::uint32_t, std::uint64_t>;
    std::vector<std::uint64_t> bits(wanted);
    std::ranges::transform(values, bits.begin(),
                           [](Float key) { return std::bit_cast<Bits>(key); });
    return bits;
  }

 private:
  static constexpr std::uint64_t mantissas = std::uint64_t{1}
                                             << (std::numeric_limits<Float>::digits - 1);

  /// Adding zero turns -0 into +0.
  Float value(std::uint64_t mantissa) const { return uniform_float(mantissa, low_, high_) + 0; }

  /// The first mantissa after `at` with a larger value, by doubling steps and then halving them.
  std::uint64_t next_value(std::uint64_t at) const {
    const Float current = value(at);
    const auto same = [&](std::uint64_t other) {
      return other < mantissas && value(other) == current;
    };
    std::uint64_t step = 1;
    for (; same(at + step); step *= 2) at += step;
    while ((step /= 2) > 0) {
      if (same(at + step)) at += step;
    }
    return at + 1;
  }

  Float low_ = 0;
  Float high_ = 0;
};

}  // namespace

std::size_t count_key_values(DType dtype, const KeyRange& range, std::size_t limit) {
  if (range.kind == KeyRange::Kind::uniform) {
    if (dtype == DType::float32) return UniformFloats<float>(range).count(limit);
    return dtype == DType::float64 ? UniformFloats<double>(range).count(limit) : 0;
  }
  const std::uint64_t last = range.kind == KeyRange::Kind::sparse
                                 ? last_ordinal(dtype)
                                 : last_factor(dtype, given_shift(range));
  return last < limit ? last + 1 : limit;
}

std::vector<std::uint64_t> choose_key_values(DType dtype, const KeyRange& range, std::size_t count,
                                             Random random) {
  if (range.kind == KeyRange::Kind::sparse) return sparse_keys(dtype, count, random);
  if (range.kind != KeyRange::Kind::uniform) return multiples(dtype, range, count);
  return dtype == DType::float32 ? UniformFloats<float>(range).keys(count, random)
                                 : UniformFloats<double>(range).keys(count, random);
}

}  // namespace uniqbench

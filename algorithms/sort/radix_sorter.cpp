#include "sort/radix_sorter.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "call/instantiate.hpp"
#include "runtime/isa.hpp"
#include "sort/key_range.hpp"
#include "sort/key_sort.hpp"

namespace uniq::detail {
namespace {

/// With digits of this width, the two tables of counts take half of the L1 cache.
constexpr unsigned max_digit_bits = 11;
/// The prefix has about this many bits more than are needed to number the keys. About one key in a
/// hundred then shares its prefix.
constexpr unsigned spare_prefix_bits = 7;
/// Between the passes, a word holds a key's high digit above its index.
constexpr unsigned index_bits = 32 - max_digit_bits;
/// Up to this many keys, insertion sort is faster than setting up another sort.
constexpr std::size_t few_keys = 24;

}  // namespace

template <class Key, class Pos>
const Pos* RadixSorter<Key, Pos>::sort(std::span<const Key> keys, Key* sorted) {
  const std::size_t size = keys.size();
  Pos* const permutation = permutation_.at_least(state_.pool, size);
  if (size <= few_keys || size > state_.tuning.radix_keys) {
    std::ranges::copy(keys, sorted);
    std::iota(permutation, permutation + size, Pos{0});
    sort_by_comparing(sorted, permutation, size);
    return permutation;
  }

  Range<Key> range;
  range.include(keys);
  const auto width = [](std::uint64_t value) {
    return static_cast<unsigned>(std::bit_width(value));
  };
  const unsigned digit_bits = std::min(max_digit_bits, (width(size) + spare_prefix_bits) / 2);
  const unsigned shift = std::max(width(range.span()), 2 * digit_bits) - 2 * digit_bits;
  const auto prefix_of = [shift, low = range.low](Key key) {
    return static_cast<std::uint32_t>(std::uint64_t{static_cast<Key>(key - low)} >> shift);
  };

  vectorised([=, prefixes = words_.at_least(state_.pool, 2 * size)] {
    const std::uint32_t digits = std::uint32_t{1} << digit_bits;
    std::array<std::array<std::uint32_t, 1U << max_digit_bits>, 2> cursors;
    for (auto& counts : cursors) std::fill_n(counts.data(), digits, 0);
    for (std::size_t i = 0; i < size; ++i) prefixes[i] = prefix_of(keys[i]);
    for (std::size_t i = 0; i < size; ++i) {
      const std::uint32_t prefix = prefixes[i];
      ++cursors[0][prefix & (digits - 1)];
      ++cursors[1][prefix >> digit_bits];
    }
    for (auto& counts : cursors) {
      std::exclusive_scan(counts.data(), counts.data() + digits, counts.data(), std::uint32_t{0});
    }
    std::uint32_t* const words = prefixes + size;
    for (std::uint32_t i = 0; i < size; ++i) {
      const std::uint32_t prefix = prefixes[i];
      words[cursors[0][prefix & (digits - 1)]++] = (prefix >> digit_bits << index_bits) | i;
    }
    for (std::size_t i = 0; i < size; ++i) {
      const std::uint32_t word = words[i];
      permutation[cursors[1][word >> index_bits]++] = word & ((1U << index_bits) - 1);
    }
    for (std::size_t i = 0; i < size; ++i) sorted[i] = keys[permutation[i]];
  });

  if (shift > 0) sort_within_prefixes(sorted, permutation, size, prefix_of);
  return permutation;
}

template <class Key, class Pos>
template <class PrefixOf>
void RadixSorter<Key, Pos>::sort_within_prefixes(Key* sorted, Pos* permutation, std::size_t size,
                                                 PrefixOf prefix_of) {
  for (std::size_t i = 1; i < size; ++i) {
    if (sorted[i - 1] <= sorted[i]) continue;
    const std::uint32_t shared = prefix_of(sorted[i]);
    std::size_t begin = i - 1;
    while (begin > 0 && prefix_of(sorted[begin - 1]) == shared) --begin;
    while (i + 1 < size && prefix_of(sorted[i + 1]) == shared) ++i;
    sort_by_comparing(sorted + begin, permutation + begin, i + 1 - begin);
  }
}

template <class Key, class Pos>
void RadixSorter<Key, Pos>::sort_by_comparing(Key* keys, Pos* permutation, std::size_t size) {
  if (size <= few_keys) {
    sort_by_insertion(keys, permutation, size);
    return;
  }
  const SortedKeys<Key, Pos> sorted(state_, size, [keys](std::size_t begin, std::span<Key> out) {
    std::copy_n(keys + begin, out.size(), out.data());
  });
  for (Pos& position : sorted.positions) position = permutation[position];
  std::ranges::copy(sorted.keys, keys);
  std::ranges::copy(sorted.positions, permutation);
}

#define UNIQ_INSTANTIATE(Key, Pos) template class RadixSorter<Key, Pos>;
UNIQ_FOR_EACH_KEY_AND_POS(UNIQ_INSTANTIATE)
#undef UNIQ_INSTANTIATE

}  // namespace uniq::detail

#include "cpu/cached/repeat_finder.hpp"

#include <algorithm>
#include <bit>

#include "call/hash.hpp"
#include "cpu/hash32.hpp"
#include "runtime/isa.hpp"
#include "runtime/simd.hpp"

namespace uniq::cpu {
namespace {

/// With at least this many slots for each key, at most one key in eight loses its slot.
constexpr std::size_t slots_per_key = 4;

/// The table has 2^bits slots for this many keys.
unsigned table_bits(std::size_t keys) {
  return static_cast<unsigned>(std::bit_width(keys * slots_per_key - 1));
}

/// Keeps in `list` only the keys whose slot was taken by a different key, and returns how many they
/// are. `spare` is twice as long as the list, with padding.
template <class Word>
std::size_t keep_losers(const Word* keys, const std::uint32_t* first_of, std::uint32_t* list,
                        std::size_t size, std::uint32_t* spare) {
#pragma GCC unroll 4
  for (std::size_t j = 0; j < size; ++j) spare[j] = keys[first_of[list[j]]] != keys[list[j]];
  const std::size_t losers = detail::simd::list_above({spare, size}, 0, spare + size);
  for (std::size_t j = 0; j < losers; ++j) list[j] = list[spare[size + j]];
  return losers;
}

}  // namespace

template <class Word>
auto RepeatFinder<Word>::find(std::span<const Word> keys) -> Repeats {
  const bool narrow = keys.size() <= state_.tuning.narrow_slot_keys;
  return narrow ? find_with(keys, narrow_table_) : find_with(keys, wide_table_);
}

template <class Word>
template <class Slot>
auto RepeatFinder<Word>::find_with(std::span<const Word> keys, detail::Scratch<Slot>& slots)
    -> Repeats {
  const std::size_t size = keys.size();
  const std::size_t stride = size + detail::simd::list_padding;
  std::uint32_t* const first_of = memory_.at_least(state_.pool, 4 * stride);
  std::uint32_t* const list = first_of + stride;
  std::uint32_t* const homes = list + stride;
  Slot* const table = slots.at_least(state_.pool, std::size_t{1} << table_bits(size));
  std::uint64_t seed = detail::hash_seed();

  detail::vectorised([=, shift = 32 - table_bits(size)] {
    // `first_of` holds each key's slot until the slot is read.
    for (std::size_t i = 0; i < size; ++i) first_of[i] = hash32(keys[i], seed) >> shift;
#pragma GCC unroll 8
    for (std::size_t i = size; i > 0; --i) table[first_of[i - 1]] = static_cast<Slot>(i - 1);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < size; ++i) first_of[i] = table[first_of[i]];
  });
  const std::size_t moved = detail::simd::list_moved_points({first_of, size}, list);
  std::size_t losers = keep_losers(keys.data(), first_of, list, moved, homes);
  std::size_t repeats = moved - losers;

  // All copies of a key lose together. The first loser always wins the next round, so this ends. A
  // winner is never compared with itself, which could fail if the keys are changing.
  while (losers > 0) {
    seed = detail::hash(seed, 2);
    const unsigned shift = 32 - std::min(table_bits(size), table_bits(2 * losers));
    const std::size_t still_moved = detail::vectorised([=] {
      for (std::size_t j = 0; j < losers; ++j) homes[j] = hash32(keys[list[j]], seed) >> shift;
      for (std::size_t j = losers; j > 0; --j) table[homes[j - 1]] = static_cast<Slot>(list[j - 1]);
      for (std::size_t j = 0; j < losers; ++j) first_of[list[j]] = table[homes[j]];
      std::size_t count = 0;
      for (const std::uint32_t i : std::span(list, losers)) {
        list[count] = i;
        count += first_of[i] != i ? 1 : 0;
      }
      return count;
    });
    losers = keep_losers(keys.data(), first_of, list, still_moved, homes);
    repeats += still_moved - losers;
  }
  if (repeats > 0) detail::simd::list_moved_points({first_of, size}, list);
  return {{first_of, size}, {list, repeats}};
}

template class RepeatFinder<std::uint32_t>;
template class RepeatFinder<std::uint64_t>;

}  // namespace uniq::cpu

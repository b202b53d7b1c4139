#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "runtime/call_state.hpp"
#include "runtime/isa.hpp"
#include "sort/bucket_sorter.hpp"
#include "sort/key_sort.hpp"

namespace uniq::detail {

/// Ranks `size` distinct keys, and calls `visit(rank, index, key)` for each, in no particular
/// order. `key_at(index)` returns a key.
template <class Key, class Pos, class KeyAt, class Visit>
void rank_keys(const CallState& state, std::size_t size, KeyAt key_at, Visit visit) {
  // Up to this many keys it is fastest to compare every pair, which needs no branches and no
  // scratch memory.
  constexpr std::size_t max_paired = 64;
  if (size <= max_paired && size <= state.tuning.cached_keys) {
    // The keys are made signed, because vector instructions compare only signed integers.
    using Signed = std::make_signed_t<Key>;
    std::array<Signed, max_paired> keys;
    std::array<Key, max_paired> ranks;
    for (std::size_t i = 0; i < size; ++i) {
      keys[i] = static_cast<Signed>(key_at(i) ^ (Key{1} << (8 * sizeof(Key) - 1)));
    }
    vectorised([&keys, &ranks, size] {
      for (std::size_t i = 0; i < size; ++i) {
        Key lower = 0;
        for (std::size_t j = 0; j < size; ++j) {
          lower = static_cast<Key>(lower + (keys[j] < keys[i]));
        }
        ranks[i] = lower;
      }
    });
    for (std::size_t i = 0; i < size; ++i) visit(ranks[i], i, key_at(i));
  } else if (size <= state.tuning.cached_keys) {
    using Word = WordOf<Key>;
    const Scratch<Word> keys(state.pool, 2 * size);
    const Scratch<std::uint32_t> ranks(state.pool, size);
    for (std::size_t i = 0; i < size; ++i) keys[i] = key_at(i);
    BucketSorter<Word>(state).sort({keys.data(), size}, &keys[size], ranks.data());
    for (std::size_t i = 0; i < size; ++i) visit(ranks[i], i, static_cast<Key>(keys[i]));
  } else {
    const SortedKeys<Key, Pos> sorted(state, size, [&](std::size_t begin, std::span<Key> keys) {
      for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = key_at(begin + i);
    });
    for (std::size_t rank = 0; rank < size; ++rank) {
      visit(rank, sorted.positions[rank], sorted.keys[rank]);
    }
  }
}

}  // namespace uniq::detail

#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <type_traits>

#include "core/isa.hpp"
#include "core/key_sort.hpp"
#include "core/radix_sorter.hpp"

namespace uniq::core {

/// Calls `visit(rank, index, key)` for each of `size` keys that all differ. `key_at(index)` gives
/// one.
template <class Key, class Pos, class KeyAt, class Visit>
void rank_keys(Pool& pool, std::size_t size, KeyAt key_at, Visit visit) {
  // Up to here it is faster to compare every pair, which needs no branch and no memory.
  constexpr std::size_t most_paired = 128;
  if (size <= most_paired && size <= pool.tuning.radix_keys) {
    // Signed, since those are what vector instructions compare.
    using Signed = std::make_signed_t<Key>;
    std::array<Signed, most_paired> keys;
    std::array<Key, most_paired> ranks;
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
  } else if (size <= pool.tuning.radix_keys) {
    const Scratch<Key> keys(pool, 2 * size);
    for (std::size_t i = 0; i < size; ++i) keys[i] = key_at(i);
    RadixSorter<Key, Pos> sorter(pool);
    const Pos* const origins = sorter.sort({keys.data(), size}, &keys[size]);
    for (std::size_t rank = 0; rank < size; ++rank) visit(rank, origins[rank], keys[size + rank]);
  } else {
    const SortedKeys<Key, Pos> sorted(pool, size, [&](std::size_t begin, std::span<Key> keys) {
      for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = key_at(begin + i);
    });
    for (std::size_t rank = 0; rank < size; ++rank) {
      visit(rank, sorted.positions[rank], sorted.keys[rank]);
    }
  }
}

}  // namespace uniq::core

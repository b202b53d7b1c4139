#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/pool.hpp"

namespace uniq::core {

/// Sorts arrays that fit the cache, one after another. Two counting passes order the keys by enough
/// of their top varying bits that few share them, and those few are sorted afterwards.
template <class Key, class Pos>
class RadixSorter {
 public:
  explicit RadixSorter(Pool& pool) : pool_(pool) {}

  /// Returns the index that each sorted key had, which is good until the next call.
  const Pos* sort(std::span<const Key> keys, Key* sorted);

 private:
  template <class PrefixOf>
  void sort_within_prefixes(Key* sorted, Pos* origins, std::size_t size, PrefixOf prefix_of);
  void sort_by_comparing(Key* keys, Pos* origins, std::size_t size);

  Pool& pool_;
  Scratch<std::uint32_t> words_;
  Scratch<Pos> origins_;
};

}  // namespace uniq::core

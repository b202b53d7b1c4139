#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "runtime/call_state.hpp"
#include "runtime/scratch.hpp"

namespace uniq::detail {

/// Sorts arrays that fit the cache, and reuses its scratch memory from one to the next. Two
/// counting passes order the keys by a prefix of their top varying bits. The prefix is long enough
/// that few keys share one, and those few are sorted afterwards.
template <class Key, class Pos>
class RadixSorter {
 public:
  explicit RadixSorter(const CallState& state) : state_(state) {}

  /// Sorts `keys` into `sorted`, and returns the index in `keys` of each sorted key. That array is
  /// valid until the next call.
  const Pos* sort(std::span<const Key> keys, Key* sorted);

 private:
  template <class PrefixOf>
  void sort_within_prefixes(Key* sorted, Pos* permutation, std::size_t size, PrefixOf prefix_of);
  void sort_by_comparing(Key* keys, Pos* permutation, std::size_t size);

  const CallState& state_;
  Scratch<std::uint32_t> words_;
  Scratch<Pos> permutation_;
};

}  // namespace uniq::detail

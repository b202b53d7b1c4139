// A sort for comparisons that read the input, and so contradict each other if the input changes.
// std::sort may then run past the ends of its array. Every loop here is bounded by an index, so the
// result is a permutation whatever the comparisons say.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "runtime/scratch.hpp"

namespace uniq::detail {

/// Up to this many ids, insertion sort is faster than merging.
inline constexpr std::size_t max_inserted_ids = 16;

template <class Less>
void insertion_sort(std::span<std::uint64_t> ids, const Less& less) {
  for (std::size_t i = 1; i < ids.size(); ++i) {
    const std::uint64_t id = ids[i];
    std::size_t to = i;
    for (; to > 0 && less(id, ids[to - 1]); --to) ids[to] = ids[to - 1];
    ids[to] = id;
  }
}

/// `spare` has room for half of the ids.
template <class Less>
void merge_sort(std::span<std::uint64_t> ids, std::uint64_t* spare, const Less& less) {
  if (ids.size() <= max_inserted_ids) {
    insertion_sort(ids, less);
    return;
  }
  const std::size_t half = ids.size() / 2;
  merge_sort(ids.first(half), spare, less);
  merge_sort(ids.subspan(half), spare, less);
  std::copy_n(ids.begin(), half, spare);
  for (std::size_t left = 0, right = half, to = 0; left < half; ++to) {
    ids[to] = right < ids.size() && less(ids[right], spare[left]) ? ids[right++] : spare[left++];
  }
}

template <class Less>
void merge_sort(Pool& pool, std::span<std::uint64_t> ids, const Less& less) {
  const Scratch<std::uint64_t> spare(pool, ids.size() > max_inserted_ids ? ids.size() / 2 : 0);
  merge_sort(ids, spare.data(), less);
}

}  // namespace uniq::detail

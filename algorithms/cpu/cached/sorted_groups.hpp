#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "runtime/call_state.hpp"
#include "runtime/isa.hpp"
#include "runtime/scratch.hpp"
#include "runtime/simd.hpp"
#include "sort/bucket_sorter.hpp"

namespace uniq::cpu {

/// Groups an array that fits the cache by sorting it, and reuses its scratch memory from one array
/// to the next.
template <class Word>
class SortedGroups {
 public:
  explicit SortedGroups(const detail::CallState& state) : pool_(state.pool), sorter_(state) {}

  /// The arrays are valid until the next call of `find`.
  struct Found {
    std::size_t size;
    const Word* keys;           ///< The key of each group, in ascending order.
    const std::uint32_t* ends;  ///< The number of keys up to and including each group, less one.
    const std::uint32_t* ids;   ///< The group of each key, if it was asked for.

    std::uint32_t count(std::size_t group) const { return ends[group] - (ends - 1)[group]; }
  };

  /// It overwrites `keys`.
  Found find(std::span<Word> keys, bool with_ids) {
    const std::size_t size = keys.size();
    Word* const sorted = sorted_.at_least(pool_, size);
    std::uint32_t* const ends =
        numbers_.at_least(pool_, 1 + detail::simd::list_padding + (with_ids ? 2 : 1) * size) + 1;
    std::uint32_t* const ids = with_ids ? ends + size + detail::simd::list_padding : nullptr;
    sorter_.sort(keys, sorted, ids);
    ends[-1] = ~std::uint32_t{0};
    const std::size_t groups = detail::simd::list_run_ends({sorted, size}, ends);
    if (groups == size) return {groups, sorted, ends, ids};

    if (with_ids) {
      // Each key has its rank so far. `keys` is free now, and takes the group of each rank.
      detail::vectorised([=, id_of_rank = keys.data()] {
        Word id = 0;
        id_of_rank[0] = 0;
#pragma GCC unroll 8
        for (std::size_t i = 1; i < size; ++i) {
          id += sorted[i] != sorted[i - 1] ? 1 : 0;
          id_of_rank[i] = id;
        }
#pragma GCC unroll 8
        for (std::size_t i = 0; i < size; ++i) {
          ids[i] = static_cast<std::uint32_t>(id_of_rank[ids[i]]);
        }
      });
    }
#pragma GCC unroll 8
    for (std::size_t group = 0; group < groups; ++group) sorted[group] = sorted[ends[group]];
    return {groups, sorted, ends, ids};
  }

 private:
  detail::Pool& pool_;
  detail::BucketSorter<Word> sorter_;
  detail::Scratch<Word> sorted_;
  detail::Scratch<std::uint32_t> numbers_;
};

}  // namespace uniq::cpu

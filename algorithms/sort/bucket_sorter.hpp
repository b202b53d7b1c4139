#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "runtime/call_state.hpp"
#include "runtime/scratch.hpp"

namespace uniq::detail {

/// The type in which keys are sorted and hashed in the cache. Narrow keys are widened to 32 bits.
template <class Key>
using WordOf = std::conditional_t<sizeof(Key) < 4, std::uint32_t, Key>;

/// A stable sort for arrays that fit the cache, which reuses its scratch memory from one array to
/// the next. One counting pass puts the keys into about as many buckets as there are keys, by their
/// place in the range. Each key is then close to its final place, which vectorised comparisons with
/// its neighbours find. No branch depends on a key unless the keys crowd into one bucket, and such
/// a bucket is sorted again over its own range.
///
/// `Word` has 32 or 64 bits. An array must have at least 1 key, and fewer than 2^30.
template <class Word>
class BucketSorter {
 public:
  explicit BucketSorter(const CallState& state) : state_(state) {}

  /// Sorts `keys` into `sorted`.
  void sort(std::span<const Word> keys, Word* sorted) { sort(keys, sorted, nullptr); }

  /// Also sets `ranks[i]` to the index of `keys[i]` in `sorted`, unless `ranks` is null.
  void sort(std::span<const Word> keys, Word* sorted, std::uint32_t* ranks);

 private:
  void sort_bucket(std::span<Word> keys, std::uint32_t* origins);

  const CallState& state_;
  Scratch<std::uint32_t> memory_;
  // These are needed only if a bucket must be sorted again.
  Scratch<std::uint32_t> origins_;
  Scratch<Word> spare_keys_;
  Scratch<std::uint32_t> spare_ranks_;
};

}  // namespace uniq::detail

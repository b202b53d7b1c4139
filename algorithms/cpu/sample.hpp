#pragma once

#include <cstddef>
#include <span>

#include "call/job.hpp"
#include "sort/bucket_sorter.hpp"
#include "sort/key_range.hpp"

namespace uniq::cpu {

/// A sample of one key from each of `size` equal stretches of the input. The position within a
/// stretch is pseudo-random, so that a periodic input cannot mislead the sample. It is the same in
/// every call, so that an input always takes the same route.
template <class Key>
class Sample {
 public:
  using Word = detail::WordOf<Key>;

  /// About 2 sqrt(n). Even if every group has only two keys, a sample of this size is expected to
  /// hold both keys of a few groups.
  static std::size_t usual_size(std::size_t elements);

  Sample(detail::Job<Key>& job, std::size_t size);

  /// The sampled keys in ascending order.
  std::span<const Word> keys() const { return keys_; }
  detail::Range<Key> range() const {
    return {static_cast<Key>(keys().front()), static_cast<Key>(keys().back())};
  }

  /// Whether the sampled keys, in input order, never fell, and whether they never rose.
  bool ascended() const { return ascended_; }
  bool descended() const { return descended_; }

  /// Estimates the number of groups in the whole input. The estimate is too low if the keys are
  /// skewed.
  std::size_t groups() const;

  /// Like `groups`, but higher if the sample shows that a few keys are far more common than the
  /// rest.
  std::size_t groups_allowing_for_skew() const;

 private:
  /// How many different keys the sample has, how many of them it has once and twice, and how many
  /// of its pairs of keys are equal.
  struct Tally {
    double seen = 0;
    double once = 0;
    double twice = 0;
    double equal_pairs = 0;
  };

  Tally tally() const;
  double lower_bound(const Tally& tally) const;
  std::size_t within_runs(const Tally& tally, double groups) const;
  double keys_per_sample() const {
    return static_cast<double>(elements_) / static_cast<double>(keys_.size());
  }

  detail::Scratch<Word> keys_;
  std::size_t elements_;
  std::size_t run_ends_ = 0;  ///< How many sampled elements differ from the element after them.
  bool ascended_;
  bool descended_;
};

}  // namespace uniq::cpu

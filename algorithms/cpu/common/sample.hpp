#pragma once

#include <cstddef>
#include <span>

#include "core/job.hpp"
#include "core/key_range.hpp"

namespace uniq::cpu {

/// One key from each of `size` equal stretches of the input. The places are scattered, so that no
/// period in the input shows, and always the same, so that an input always takes the same route.
template <class Key>
class Sample {
 public:
  /// Enough that two keys of a group meet a few times when each group has only two.
  static std::size_t usual_size(std::size_t elements);

  Sample(core::Job<Key>& job, std::size_t size);

  /// Ascending.
  std::span<const Key> keys() const { return keys_; }
  core::Range<Key> range() const { return {keys().front(), keys().back()}; }

  /// Whether they never fell, and never rose, in the input.
  bool ascended() const { return ascended_; }
  bool descended() const { return descended_; }

  /// An estimate for the whole input. It is too low if the keys are skewed.
  std::size_t groups() const;

 private:
  core::Scratch<Key> keys_;
  std::size_t elements_;
  std::size_t run_ends_ = 0;  ///< How many of them differ from the next element.
  bool ascended_;
  bool descended_;
};

}  // namespace uniq::cpu

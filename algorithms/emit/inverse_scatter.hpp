#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "call/outputs.hpp"
#include "runtime/call_state.hpp"
#include "runtime/scratch.hpp"

namespace uniq::detail {

/// Writes an inverse whose positions arrive in any order, each once. Writing each entry to its
/// position would cost a cache miss. So `set` appends the entry to the block that its position lies
/// in, packed with its offset in that block. `finish` then puts one block at a time in order,
/// within the cache.
class InverseScatter {
 public:
  InverseScatter(const CallState& state, IndexArray inverse, IndexType type, std::size_t size,
                 std::size_t groups)
      : state_(state), inverse_(inverse), size_(size), bits_(state.tuning.scatter_block_bits) {
    const bool fits = groups >> (8 * size_of(type) - 1 - bits_) == 0;
    if (!inverse || !fits || size >> bits_ < min_blocks) return;
    ends_ = Scratch<std::size_t>(state.pool, (size >> bits_) + 1);
    for (std::size_t block = 0; block < ends_.size(); ++block) ends_[block] = block << bits_;
  }

  /// Gives `group` to `position_at(i)` for each i in [begin, end).
  template <class PositionAt>
  void set(std::size_t begin, std::size_t end, PositionAt position_at, std::size_t group) const {
    const IndexArray inverse = inverse_;
    std::size_t* const ends = ends_.data();
    if (ends == nullptr) {
      for (std::size_t i = begin; inverse && i < end; ++i) inverse.set(position_at(i), group);
      return;
    }
    const unsigned bits = bits_;
    const std::size_t last = size_ - 1;
    for (std::size_t i = begin; i < end; ++i) {
      const std::size_t position = position_at(i);
      const std::size_t at = ends[position >> bits]++;
      inverse.prefetch(std::min(at + prefetch_ahead, last));
      inverse.set(at, group << bits | (position & ((std::size_t{1} << bits) - 1)));
    }
  }

  void finish() const {
    if (ends_.size() == 0) return;
    const IndexArray inverse = inverse_;
    const unsigned bits = bits_;
    const Scratch<std::size_t> ordered(state_.pool, std::size_t{1} << bits);
    const std::size_t mask = ordered.size() - 1;
    std::size_t* const groups = ordered.data();
    for (std::size_t begin = 0; begin < size_; begin += ordered.size()) {
      const std::size_t end = std::min(size_, begin + ordered.size());
      for (std::size_t i = begin; i < end; ++i) {
        groups[inverse.get(i) & mask] = inverse.get(i) >> bits;
      }
      for (std::size_t i = begin; i < end; ++i) inverse.set(i, groups[i - begin]);
    }
  }

 private:
  /// An inverse of fewer blocks stays in the last-level cache anyway, and is written directly.
  static constexpr std::size_t min_blocks = 64;
  /// The hardware prefetcher does not follow one stream for each block.
  static constexpr std::size_t prefetch_ahead = 16;

  const CallState& state_;
  IndexArray inverse_;
  std::size_t size_;
  unsigned bits_;
  Scratch<std::size_t> ends_;  ///< Where each block's next entry goes. Empty if it writes directly.
};

}  // namespace uniq::detail

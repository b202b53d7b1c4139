#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "core/pool.hpp"

namespace uniq::core {

/// Ranks distinct positions without sorting them: a bitmap, and a running count for each word.
/// Call `mark` for each, then `count_marks`, then `rank`.
class PositionRanks {
 public:
  PositionRanks(Pool& pool, std::size_t positions) : words_(pool, positions / 64 + 1) {
    std::ranges::fill(words_, Word{});
  }

  void mark(std::size_t position) { words_[position / 64].bits |= bit(position); }

  void count_marks() {
    std::size_t total = 0;
    for (Word& word : words_) {
      word.earlier = total;
      total += static_cast<std::size_t>(std::popcount(word.bits));
    }
  }

  /// The number of marks before `position`.
  std::size_t rank(std::size_t position) const {
    const Word& word = words_[position / 64];
    return word.earlier + static_cast<std::size_t>(std::popcount(word.bits & (bit(position) - 1)));
  }

 private:
  struct Word {
    std::uint64_t bits;
    std::size_t earlier;
  };

  static std::uint64_t bit(std::size_t position) { return std::uint64_t{1} << (position % 64); }

  Scratch<Word> words_;
};

}  // namespace uniq::core

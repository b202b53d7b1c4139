#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "runtime/bit_mask.hpp"
#include "runtime/isa.hpp"
#include "runtime/scratch.hpp"

namespace uniq::detail {

/// Ranks distinct positions without sorting them, in a bitmap with a running count for each word.
/// Mark the positions, call `count_marks`, and then ask for ranks. Threads may work on different
/// words.
class PositionRanks {
 public:
  static constexpr std::size_t word_bits = mask_bits;

  static std::size_t words_for(std::size_t positions) {
    return (positions + word_bits - 1) / word_bits;
  }

  PositionRanks(Pool& pool, std::size_t positions) : words_(pool, words_for(positions)) {
    std::ranges::fill(words_, Word{});
  }

  std::size_t words() const { return words_.size(); }

  void mark(std::size_t position) { words_[position / word_bits].bits |= bit(position); }
  void unmark(std::size_t position) { words_[position / word_bits].bits &= ~bit(position); }

  /// Marks `begin + i` for each i below `size` where `test(i)` is true. `begin` must be a multiple
  /// of `word_bits`.
  template <class Test>
  void mark_where(std::size_t begin, std::size_t size, Test test) {
    vectorised([words = words_.data() + begin / word_bits, size, test] {
      for (std::size_t done = 0; done < size; done += word_bits) {
        std::array<std::uint8_t, word_bits> flags{};
        const std::size_t count = std::min(word_bits, size - done);
        for (std::size_t i = 0; i < count; ++i) flags[i] = test(done + i);
        words[done / word_bits].bits |= mask_of(flags.data());
      }
    });
  }

  /// Computes the running counts, and returns the number of marks.
  std::size_t count_marks() { return count_marks(0, words(), 0); }

  /// Computes the running counts of the words in [begin, end), which have `earlier` marks before
  /// them. Returns the new total.
  std::size_t count_marks(std::size_t begin, std::size_t end, std::size_t earlier) {
    return vectorised([words = words_.data(), begin, end, earlier] {
      std::size_t total = earlier;
      for (std::size_t word = begin; word < end; ++word) {
        words[word].earlier = total;
        total += static_cast<std::size_t>(std::popcount(words[word].bits));
      }
      return total;
    });
  }

  /// The number of marks before `position`.
  std::size_t rank(std::size_t position) const { return rank_in(words_.data(), position); }

  /// Sets `ranks[i]` to the rank of `position_at(i)`.
  template <class Index, class PositionAt>
  void rank_all(Index* ranks, std::size_t size, PositionAt position_at) const {
    vectorised([words = words_.data(), ranks, size, position_at] {
      // The positions are taken in batches, so that the cache misses of a batch overlap.
      std::array<decltype(position_at(0)), step> positions;
      for (std::size_t done = 0; done < size; done += step) {
        const std::size_t count = std::min(step, size - done);
        for (std::size_t i = 0; i < count; ++i) positions[i] = position_at(done + i);
#pragma GCC unroll 4
        for (std::size_t i = 0; i < count; ++i) {
          __builtin_prefetch(words + positions[i] / word_bits);
        }
        for (std::size_t i = 0; i < count; ++i) {
          ranks[done + i] = static_cast<Index>(rank_in(words, positions[i]));
        }
      }
    });
  }

  /// Calls `visit(position, rank)` for each mark of the words in [begin, end).
  template <class Visit>
  void for_each_mark(std::size_t begin, std::size_t end, Visit visit) const {
    for (std::size_t word = begin; word < end; ++word) {
      std::size_t rank = words_[word].earlier;
      for_each_bit(words_[word].bits, word * word_bits,
                   [&](std::size_t position) { visit(position, rank++); });
    }
  }

 private:
  static constexpr std::size_t step = 256;

  struct Word {
    std::uint64_t bits;
    std::size_t earlier;
  };

  static std::uint64_t bit(std::size_t position) {
    return std::uint64_t{1} << (position % word_bits);
  }

  static std::size_t rank_in(const Word* words, std::size_t position) {
    const Word& word = words[position / word_bits];
    return word.earlier + static_cast<std::size_t>(std::popcount(word.bits & (bit(position) - 1)));
  }

  Scratch<Word> words_;
};

}  // namespace uniq::detail

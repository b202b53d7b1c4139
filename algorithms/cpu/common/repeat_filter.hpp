#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/hash.hpp"
#include "core/isa.hpp"
#include "core/pool.hpp"
#include "cpu/common/hash32.hpp"

namespace uniq::cpu {

/// Tells most keys that occur once from those that may occur again, for far less than a table
/// costs. Each key hashes to a pair of bits: seen, and seen again.
class RepeatFilter {
 public:
  explicit RepeatFilter(core::Pool& pool) : pool_(pool) {}

  /// For `size` keys.
  void reset(std::size_t size) {
    const std::size_t pairs =
        std::bit_ceil(std::clamp(size * pairs_per_key, word_pairs, most_pairs));
    shift_ = 32 - std::countr_zero(pairs);
    std::fill_n(words_.at_least(pool_, pairs / word_pairs), pairs / word_pairs, 0);
    pairs_.at_least(pool_, size);
    noted_ = 0;
    sifted_ = 0;
  }

  /// As many elements from `ahead` on are prefetched meanwhile.
  template <class Key>
  void note(std::span<const Key> keys, const Key* ahead) {
    core::vectorised([keys, ahead, pairs = &pairs_[noted_], words = words_.data(), shift = shift_,
                      seed = core::hash_seed()] {
      for (std::size_t i = 0; i < keys.size(); ++i) pairs[i] = hash32(keys[i], ~seed) >> shift;
      for (std::size_t i = 0; i < keys.size(); ++i) {
        __builtin_prefetch(ahead + i);
        std::uint64_t& word = words[pairs[i] / word_pairs];
        const std::uint64_t seen = std::uint32_t{1} << (pairs[i] % word_pairs);
        word |= seen | (word & seen) << word_pairs;
      }
    });
    noted_ += keys.size();
  }

  /// After all are noted, it takes the next `size` of them in the same order. It lists `base` plus
  /// the index of each that may repeat, and returns the list's end.
  template <class Pos>
  Pos* sift(std::size_t size, std::size_t base, Pos* list) {
    sifted_ += size;
    return core::vectorised([size, base, list, pairs = &pairs_[sifted_ - size],
                             words = words_.data()] {
      Pos* end = list;
      for (std::size_t i = 0; i < size; ++i) {
        *end = static_cast<Pos>(base + i);
        const auto again = static_cast<std::uint32_t>(words[pairs[i] / word_pairs] >> word_pairs);
        end += again >> (pairs[i] % word_pairs) & 1;
      }
      return end;
    });
  }

 private:
  /// At most one single key in twelve is then taken for a repeat.
  static constexpr std::size_t pairs_per_key = 12;
  static constexpr std::size_t word_pairs = 32;
  static constexpr std::size_t most_pairs = std::size_t{1} << 31;

  core::Pool& pool_;
  core::Scratch<std::uint64_t> words_;
  core::Scratch<std::uint32_t> pairs_;  ///< Of each key.
  int shift_ = 0;
  std::size_t noted_ = 0;
  std::size_t sifted_ = 0;
};

}  // namespace uniq::cpu

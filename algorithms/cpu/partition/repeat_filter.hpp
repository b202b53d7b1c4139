#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "call/hash.hpp"
#include "cpu/hash32.hpp"
#include "runtime/isa.hpp"
#include "runtime/scratch.hpp"

namespace uniq::cpu {

/// A filter that recognises most of the keys that occur only once, for far less than a hash table
/// costs. Each key hashes to a pair of bits, "seen" and "seen again". A key whose second bit stays
/// clear occurs only once.
class RepeatFilter {
 public:
  explicit RepeatFilter(detail::Pool& pool) : pool_(pool) {}

  /// Clears the filter, and makes room for `size` keys.
  void reset(std::size_t size) {
    const std::size_t pairs =
        std::bit_ceil(std::clamp(size * pairs_per_key, word_pairs, max_pairs));
    shift_ = 32 - std::countr_zero(pairs);
    std::fill_n(words_.at_least(pool_, pairs / word_pairs), pairs / word_pairs, 0);
    pairs_.at_least(pool_, size);
    noted_ = 0;
    sifted_ = 0;
  }

  /// Adds the keys to the filter. Meanwhile it prefetches `keys.size()` elements from `ahead` on.
  template <class Key>
  void note(std::span<const Key> keys, const Key* ahead) {
    detail::vectorised([keys, ahead, pairs = &pairs_[noted_], words = words_.data(), shift = shift_,
                        seed = detail::hash_seed()] {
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

  /// Call this after all keys are noted. It goes through the next `size` keys, in the order that
  /// they were noted, and appends `base` plus the index of each key that may repeat to `list`. It
  /// returns the new end of the list.
  template <class Pos>
  Pos* sift(std::size_t size, std::size_t base, Pos* list) {
    sifted_ += size;
    return detail::vectorised([size, base, list, pairs = &pairs_[sifted_ - size],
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
  /// With this many pairs for each key, at most one in twelve of the keys that occur once is taken
  /// for a repeat.
  static constexpr std::size_t pairs_per_key = 12;
  static constexpr std::size_t word_pairs = 32;
  static constexpr std::size_t max_pairs = std::size_t{1} << 31;

  detail::Pool& pool_;
  detail::Scratch<std::uint64_t> words_;
  detail::Scratch<std::uint32_t> pairs_;  ///< The index of each noted key's pair of bits.
  int shift_ = 0;
  std::size_t noted_ = 0;
  std::size_t sifted_ = 0;
};

}  // namespace uniq::cpu

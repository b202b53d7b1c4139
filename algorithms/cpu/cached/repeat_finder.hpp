#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "runtime/call_state.hpp"
#include "runtime/scratch.hpp"

namespace uniq::cpu {

struct Repeats {
  /// For each key, the index of the first key that equals it.
  std::span<const std::uint32_t> first_of;
  /// The indices of the keys that equal an earlier key, in ascending order.
  std::span<const std::uint32_t> repeats;
};

/// Finds the first occurrence of each key in an array that fits the cache, and reuses its scratch
/// memory from one array to the next.
///
/// Each key writes its index to the slot that it hashes to, from the last key to the first, so that
/// a slot ends up with the first key that hashed to it. Each key then reads its slot, and compares
/// itself with the key named there. The few keys that lost their slot to a different key go round
/// again with another hash. So the table is never cleared, grown or probed, and no branch depends
/// on a key.
///
/// `Word` has 32 or 64 bits. An array must have at least 1 key, and fewer than 2^30. If the keys
/// change meanwhile, `first_of` still names only keys that it takes for first ones.
template <class Word>
class RepeatFinder {
 public:
  explicit RepeatFinder(const detail::CallState& state) : state_(state) {}

  /// The result is valid until the next call.
  Repeats find(std::span<const Word> keys);

 private:
  template <class Slot>
  Repeats find_with(std::span<const Word> keys, detail::Scratch<Slot>& slots);

  const detail::CallState& state_;
  detail::Scratch<std::uint32_t> memory_;
  // A short array has 16-bit slots, which take less of the cache.
  detail::Scratch<std::uint16_t> narrow_table_;
  detail::Scratch<std::uint32_t> wide_table_;
};

}  // namespace uniq::cpu

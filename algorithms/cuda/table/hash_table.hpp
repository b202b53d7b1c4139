// The hash table of the CUDA backends. It lies in global memory, or in a block's shared memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "call/hash.hpp"
#include "cuda/job.hpp"

namespace uniq::gpu {

/// What is known of one key: its least position, and how often it occurs.
struct Aggregate {
  Pos first;  ///< `no_position` while the slot is unused.
  Pos count;  ///< Once the groups are collected, it holds the group's id instead.

  UNIQ_DEVICE bool used() const { return first != no_position; }

  template <Space Where>
  UNIQ_DEVICE void add(Aggregate other) {
    lower_to<Where>(&first, other.first);
    if (other.count != 0) atomic_add(&count, other.count);
  }
};

/// The narrowest type that holds the key and has a compare-and-swap.
template <class Key>
using WordFor = std::conditional_t<sizeof(Key) <= 4, unsigned, unsigned long long>;

/// Open addressing over `size` slots, and one more for the key that equals the empty marker.
template <class Word, Space Where = Space::global>
struct HashTable {
  static constexpr Word empty = ~Word{0};

  struct Slot {
    Word key;
    Aggregate aggregate;
  };

  Slot* slots;
  std::size_t size;  ///< A power of two, up to 2^32.
  std::size_t max_probes;
  std::uint64_t seed;

  UNIQ_HOST_DEVICE std::size_t slot_count() const { return size + 1; }
  UNIQ_DEVICE Aggregate& aggregate_at(std::size_t at) const { return slots[at].aggregate; }
  UNIQ_DEVICE void clear(std::size_t at) const { slots[at] = {empty, {no_position, 0}}; }

  /// Returns the key's aggregate, and takes an empty slot for it if the key is new. Returns null if
  /// it finds no slot within `max_probes` tries.
  UNIQ_DEVICE Aggregate* find_or_insert(Word key) const {
    if (key == empty) return &aggregate_at(size);
    std::size_t at = home(key);
    for (std::size_t probe = 0; probe < max_probes; ++probe, at = (at + 1) & (size - 1)) {
      Word seen = peek<Where>(&slots[at].key, Word{empty});
      if (seen == empty) seen = atomic_cas(&slots[at].key, Word{empty}, key);
      if (seen == empty || seen == key) return &aggregate_at(at);
    }
    return nullptr;
  }

  /// Finds a key that is in the table, once nothing is being added. The search is still limited, so
  /// that a caller who changes the input during the call cannot hang the card.
  UNIQ_DEVICE const Aggregate& find(Word key) const {
    if (key == empty) return aggregate_at(size);
    std::size_t at = home(key);
    for (std::size_t probe = 1; probe < max_probes && slots[at].key != key; ++probe) {
      at = (at + 1) & (size - 1);
    }
    return aggregate_at(at);
  }

  UNIQ_DEVICE std::size_t home(Word key) const {
    return (detail::hash(key, seed) >> 32) * size >> 32;
  }
};

}  // namespace uniq::gpu

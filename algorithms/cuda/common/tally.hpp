// The pass that gpu_hash and gpu_direct share: it finds each key's least position and its count.
// Equal keys are merged within a warp, and then in a small table per block in shared memory, so
// that few or hot keys seldom reach the global table. Minimum and sum do not depend on the
// schedule.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "core/hash.hpp"
#include "cuda/common/emit.hpp"
#include "cuda/common/probe.hpp"

namespace uniq::gpu {

struct Tally {
  Pos first;  ///< `no_position` while the slot is unused.
  Pos count;  ///< Once the groups are collected, it holds the group's id instead.

  UNIQ_DEVICE bool used() const { return first != no_position; }

  template <Space Where>
  UNIQ_DEVICE void add(Tally other) {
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
    Tally tally;
  };

  Slot* slots;
  std::size_t size;  ///< A power of two, up to 2^32.
  std::size_t max_probes;
  std::uint64_t seed;

  UNIQ_HOST_DEVICE std::size_t slot_count() const { return size + 1; }
  UNIQ_DEVICE Tally& tally_at(std::size_t at) const { return slots[at].tally; }
  UNIQ_DEVICE void clear(std::size_t at) const { slots[at] = {empty, {no_position, 0}}; }

  /// The key's tally, in a slot that is claimed if need be. Null if none is within the probe limit.
  UNIQ_DEVICE Tally* claim(Word key) const {
    if (key == empty) return &tally_at(size);
    std::size_t at = home(key);
    for (std::size_t probe = 0; probe < max_probes; ++probe, at = (at + 1) & (size - 1)) {
      Word seen = peek<Where>(&slots[at].key, Word{empty});
      if (seen == empty) seen = atomic_cas(&slots[at].key, Word{empty}, key);
      if (seen == empty || seen == key) return &tally_at(at);
    }
    return nullptr;
  }

  /// For a key that is there, once nothing is being added. The limit is for a caller who changes
  /// the input during the call: that must not hang the card.
  UNIQ_DEVICE const Tally& find(Word key) const {
    if (key == empty) return tally_at(size);
    std::size_t at = home(key);
    for (std::size_t probe = 1; probe < max_probes && slots[at].key != key; ++probe) {
      at = (at + 1) & (size - 1);
    }
    return tally_at(at);
  }

  UNIQ_DEVICE std::size_t home(Word key) const {
    return (core::hash(key, seed) >> 32) * size >> 32;
  }
};

/// `Table` has `slot_count`, `tally_at`, `claim` and `find`, as HashTable does.
template <class Key, class Table>
struct TallyKeys {
  using Word = WordFor<Key>;
  using BlockTable = HashTable<Word, Space::shared>;
  static constexpr std::size_t most_block_slots = Thresholds{}.block_table_slots;
  struct Shared {
    // NOLINTNEXTLINE(modernize-avoid-c-arrays): std::array has no device functions.
    typename BlockTable::Slot slots[most_block_slots + 1];
  };

  Input<Key> input;
  Table global;
  BlockTable block_table;  ///< Without its slots, which each block has of its own.
  bool counted;
  bool merge_lanes;
  unsigned* overflowed;

  UNIQ_DEVICE void operator()(Shared& shared) const {
    BlockTable local = block_table;
    local.slots = shared.slots;
    for (std::size_t at = thread_index(); at <= local.size; at += block_threads) local.clear(at);
    barrier();  // The table is clear.

    // Once the global table has refused a key the pass is lost, and this thread stops probing it.
    bool refused = false;
    // The bounds are the same for a whole warp, as its votes need.
    const unsigned lane = thread_index() % warp_threads;
    for (std::size_t i = grid_index(); i - lane < input.size; i += grid_threads()) {
      const bool inside = i < input.size;
      const Word key = inside ? input.key(i) : 0;
      unsigned equal = 1U << lane;
      if (merge_lanes) {
        equal = match(key);
        equal &= ballot(inside);
      }
      // The lowest of the equal lanes has the least position, and speaks for them all.
      if (!inside || (equal & ((1U << lane) - 1)) != 0) continue;
      const Tally seen{static_cast<Pos>(i), counted ? popcount(equal) : 0};
      if (!add<Space::shared>(local, key, seen)) {
        refused = refused || !add<Space::global>(global, key, seen);
      }
    }

    barrier();  // The block's keys are all in.
    for (std::size_t at = thread_index(); at <= local.size; at += block_threads) {
      const auto slot = local.slots[at];
      if (slot.tally.used()) refused = refused || !add<Space::global>(global, slot.key, slot.tally);
    }
    if (refused) atomic_or(overflowed, 1);
  }

  template <Space Where, class AnyTable>
  UNIQ_DEVICE static bool add(const AnyTable& table, Word key, Tally seen) {
    Tally* tally = table.claim(key);
    if (tally != nullptr) tally->template add<Where>(seen);
    return tally != nullptr;
  }
};

/// Adds every key to a clear table. `overflowed` is set if one found no slot.
template <class Key, class Table>
void tally_keys(const Job<Key>& job, const Profile<Key>& profile, Table table,
                unsigned* overflowed) {
  using Kernel = TallyKeys<Key, Table>;
  const Thresholds& thresholds = job.queue.thresholds();
  const typename Kernel::BlockTable block_table{
      nullptr, std::min(thresholds.block_table_slots, Kernel::most_block_slots),
      thresholds.block_table_probes, core::hash_seed()};
  launch<typename Kernel::Shared>(
      job.queue.stream, job.queue.blocks_for(job.input.size),
      Kernel{job.input, table, block_table, job.options.counts,
             profile.repeat_share >= thresholds.merge_lanes_share, overflowed});
}

/// Device arrays that a table's groups are copied to.
template <class Key>
struct GroupArrays {
  Key* keys;
  Pos* counts;
  Pos* first;

  UNIQ_DEVICE void take(Pos id, Key key, Tally& tally) const {
    keys[id] = key;
    counts[id] = tally.count;
    first[id] = tally.first;
    tally.count = id;
  }
};

template <class Key>
struct GroupStore {
  GroupStore(const Queue& queue, std::size_t room)
      : keys(queue.array<Key>(room)),
        counts(queue.array<Pos>(room)),
        first(queue.array<Pos>(room)) {}

  GroupArrays<Key> view() const { return {keys.data(), counts.data(), first.data()}; }

  core::Scratch<Key> keys;
  core::Scratch<Pos> counts;
  core::Scratch<Pos> first;
};

/// The ranks go into the table first, so that each key costs one random read and not two.
template <class Key, class Table>
void look_up_inverse(const Job<Key>& job, Table table, Ranks ranks) {
  const Input<Key> input = job.input;
  const core::IndexArray inverse = job.inverse;
  for_each(job.queue, ranks.of_id != nullptr ? table.slot_count() : 0,
           [=] UNIQ_DEVICE(std::size_t at) {
             Tally& tally = table.tally_at(at);
             if (tally.used()) tally.count = ranks(tally.count);
           });
  for_each(job.queue, input.size,
           [=] UNIQ_DEVICE(std::size_t i) { inverse.set(i, table.find(input.key(i)).count); });
}

}  // namespace uniq::gpu

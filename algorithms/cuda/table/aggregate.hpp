// The pass that gpu_hash and gpu_direct share: it finds each key's least position and its count.
// Equal keys are merged within a warp, and then in a small table per block in shared memory, so
// that few or hot keys seldom reach the global table. Minimum and sum do not depend on the
// schedule.
#pragma once

#include <algorithm>
#include <cstddef>

#include "call/hash.hpp"
#include "cuda/emit.hpp"
#include "cuda/probe.hpp"
#include "cuda/table/hash_table.hpp"

namespace uniq::gpu {

/// The kernel of the pass. `Table` has `slot_count`, `aggregate_at`, `find_or_insert` and `find`,
/// as HashTable does.
template <class Key, class Table>
struct AggregateKeys {
  using Word = WordFor<Key>;
  using BlockTable = HashTable<Word, Space::shared>;
  static constexpr std::size_t max_block_slots = Thresholds{}.block_table_slots;
  struct Shared {
    // NOLINTNEXTLINE(modernize-avoid-c-arrays): std::array has no device functions.
    typename BlockTable::Slot slots[max_block_slots + 1];
  };

  Input<Key> input;
  Table global;
  BlockTable block_table;  ///< Its `slots` is null, since each block has its own.
  bool counted;
  bool merge_lanes;
  unsigned* overflowed;

  UNIQ_DEVICE void operator()(Shared& shared) const {
    BlockTable local = block_table;
    local.slots = shared.slots;
    for (std::size_t at = thread_index(); at <= local.size; at += block_threads) local.clear(at);
    barrier();  // The table is clear.

    // Once the global table has refused a key, the pass will be repeated or abandoned, so this
    // thread stops adding to that table.
    bool refused = false;
    // All lanes of a warp make the same number of iterations, because they must vote together.
    const unsigned lane = thread_index() % warp_threads;
    for (std::size_t i = grid_index(); i - lane < input.size; i += grid_threads()) {
      const bool inside = i < input.size;
      const Word key = inside ? input.key(i) : 0;
      unsigned equal = 1U << lane;
      if (merge_lanes) {
        equal = match(key);
        equal &= ballot(inside);
      }
      // Among lanes with equal keys, the lowest has the least position, and adds the key for them
      // all.
      if (!inside || (equal & ((1U << lane) - 1)) != 0) continue;
      const Aggregate seen{static_cast<Pos>(i), counted ? popcount(equal) : 0};
      if (!add<Space::shared>(local, key, seen)) {
        refused = refused || !add<Space::global>(global, key, seen);
      }
    }

    barrier();  // The block's keys are all in.
    for (std::size_t at = thread_index(); at <= local.size; at += block_threads) {
      const auto slot = local.slots[at];
      if (slot.aggregate.used()) {
        refused = refused || !add<Space::global>(global, slot.key, slot.aggregate);
      }
    }
    if (refused) atomic_or(overflowed, 1);
  }

  template <Space Where, class AnyTable>
  UNIQ_DEVICE static bool add(const AnyTable& table, Word key, Aggregate seen) {
    Aggregate* aggregate = table.find_or_insert(key);
    if (aggregate != nullptr) aggregate->template add<Where>(seen);
    return aggregate != nullptr;
  }
};

/// Adds every key to a clear table. `overflowed` is set if one found no slot.
template <class Key, class Table>
void aggregate_keys(const Job<Key>& job, const Profile<Key>& profile, Table table,
                    unsigned* overflowed) {
  using Kernel = AggregateKeys<Key, Table>;
  const Thresholds& thresholds = job.queue.thresholds();
  const typename Kernel::BlockTable block_table{
      nullptr, std::min(thresholds.block_table_slots, Kernel::max_block_slots),
      thresholds.block_table_probes, detail::hash_seed()};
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

  UNIQ_DEVICE void take(Pos id, Key key, Aggregate& aggregate) const {
    keys[id] = key;
    counts[id] = aggregate.count;
    first[id] = aggregate.first;
    aggregate.count = id;
  }
};

template <class Key>
struct GroupStore {
  GroupStore(const Queue& queue, std::size_t room)
      : keys(queue.array<Key>(room)),
        counts(queue.array<Pos>(room)),
        first(queue.array<Pos>(room)) {}

  GroupArrays<Key> view() const { return {keys.data(), counts.data(), first.data()}; }

  detail::Scratch<Key> keys;
  detail::Scratch<Pos> counts;
  detail::Scratch<Pos> first;
};

template <class Table>
struct ReplaceIdsByRanks {
  Table table;
  Ranks ranks;

  UNIQ_DEVICE void operator()(std::size_t at) const {
    Aggregate& aggregate = table.aggregate_at(at);
    if (aggregate.used()) aggregate.count = ranks(aggregate.count);
  }
};

template <class Key, class Table>
struct LookUpRanks {
  Input<Key> input;
  Table table;
  detail::IndexArray inverse;

  UNIQ_DEVICE void operator()(std::size_t i) const {
    inverse.set(i, table.find(input.key(i)).count);
  }
};

/// Writes the inverse. The ranks are stored in the table first, so that each key costs one random
/// read and not two.
template <class Key, class Table>
void look_up_inverse(const Job<Key>& job, Table table, Ranks ranks) {
  for_each(job.queue, ranks.of_id != nullptr ? table.slot_count() : 0,
           ReplaceIdsByRanks<Table>{table, ranks});
  for_each(job.queue, job.input.size, LookUpRanks<Key, Table>{job.input, table, job.inverse});
}

}  // namespace uniq::gpu

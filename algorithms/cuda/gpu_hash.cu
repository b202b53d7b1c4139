// An open-addressing table that keeps each key's least position and its count. Equal keys are first
// merged within a warp, then in a small table per block in shared memory, so that few or hot keys
// seldom reach the global table. That one starts small enough for the L2 cache. Probing is bounded,
// and if it fails the pass is repeated with a larger table. A second pass looks up the inverse.
//
// Expected O(n) work, and scratch memory proportional to k beyond the first table. It should win
// with up to about a million groups, and lose to cub_sort_rle when most keys are distinct.
#include <algorithm>
#include <bit>
#include <type_traits>

#include "core/hash.hpp"
#include "core/registry.hpp"
#include "cuda/common/emit.hpp"
#include "cuda/common/job.hpp"

namespace uniq::gpu {
namespace {

// Estimates, not timed on a card.
constexpr std::size_t block_table_probes = 4;
constexpr std::size_t global_table_probes = 64;
constexpr std::size_t growth = 16;

constexpr std::size_t most_block_table_slots = core::Tuning{}.gpu_block_table_slots;

/// The narrowest type that holds the key and has a compare-and-swap.
template <class Key>
using WordFor = std::conditional_t<sizeof(Key) <= 4, unsigned, unsigned long long>;

/// A view of `size` slots, and one more for the key that equals the empty marker.
template <class Word>
struct Table {
  static constexpr Word empty = ~Word{0};

  struct Slot {
    Word key;
    Pos first;  ///< `no_position` while the slot is unused.
    Pos count;  ///< The group's id, once the groups are collected.
  };

  Slot* slots;
  std::size_t size;  ///< A power of two, from 2 to 2^32.
  std::size_t max_probes;
  std::uint64_t seed;

  UNIQ_DEVICE std::size_t home(Word key) const {
    return (core::hash(key, seed) >> 32) * size >> 32;
  }

  UNIQ_DEVICE void clear(std::size_t at) const { slots[at] = {empty, no_position, 0}; }

  /// The key's slot, claimed if need be. Null if there is none within the probe limit.
  UNIQ_DEVICE Slot* claim(Word key) const {
    if (key == empty) return &slots[size];
    std::size_t at = home(key);
    for (std::size_t probe = 0; probe < max_probes; ++probe, at = (at + 1) & (size - 1)) {
      // Loading first keeps the threads of a hot key from queueing at the compare-and-swap.
      Word seen = atomic_load(&slots[at].key);
      if (seen == empty) seen = atomic_cas(&slots[at].key, Word{empty}, key);
      if (seen == empty || seen == key) return &slots[at];
    }
    return nullptr;
  }

  UNIQ_DEVICE bool add(Word key, Pos first, Pos count) const {
    Slot* slot = claim(key);
    if (slot == nullptr) return false;
    lower_to(&slot->first, first);
    if (count != 0) atomic_add(&slot->count, count);
    return true;
  }

  /// For a key that is there, once nothing is being added.
  UNIQ_DEVICE const Slot& find(Word key) const {
    if (key == empty) return slots[size];
    std::size_t at = home(key);
    while (slots[at].key != key) at = (at + 1) & (size - 1);
    return slots[at];
  }
};

struct Status {
  unsigned overflowed;
  Pos groups;
};

template <class Key>
struct Insert {
  using Word = WordFor<Key>;
  struct Shared {
    // NOLINTNEXTLINE(modernize-avoid-c-arrays): std::array has no device functions.
    typename Table<Word>::Slot slots[most_block_table_slots + 1];
  };

  Input<Key> input;
  Table<Word> global;
  std::size_t block_slots;
  bool counted;
  Status* status;

  UNIQ_DEVICE void operator()(Shared& shared) const {
    const Table<Word> local{shared.slots, block_slots, block_table_probes, global.seed};
    for (std::size_t at = thread_index(); at <= local.size; at += block_threads) local.clear(at);
    barrier();

    // The bounds and the exit are the same for a whole warp, as its votes need.
    const unsigned lane = thread_index() % warp_threads;
    for (std::size_t i = grid_index(); i - lane < input.size; i += grid_threads()) {
      if (ballot(lane == 0 && atomic_load(&status->overflowed) != 0) != 0) break;
      const bool inside = i < input.size;
      const Word key = inside ? input.key(i) : 0;
      const unsigned lanes_inside = ballot(inside);
      const unsigned equal = match(key) & lanes_inside;
      // The lowest of the equal lanes has the least position, and speaks for them all.
      if (!inside || (equal & ((1U << lane) - 1)) != 0) continue;
      const Pos count = counted ? popcount(equal) : 0;
      if (!local.add(key, static_cast<Pos>(i), count)) add_global(key, static_cast<Pos>(i), count);
    }

    barrier();
    for (std::size_t at = thread_index(); at <= local.size; at += block_threads) {
      const auto slot = local.slots[at];
      if (slot.first != no_position) add_global(slot.key, slot.first, slot.count);
    }
  }

  UNIQ_DEVICE void add_global(Word key, Pos first, Pos count) const {
    if (!global.add(key, first, count)) atomic_or(&status->overflowed, 1);
  }
};

/// Fills the table, and returns the number of groups or that it was too small.
template <class Key>
Status try_insert(const Job<Key>& job, Table<WordFor<Key>> table) {
  const Queue& queue = job.queue;
  const auto scratch = queue.array<Status>(1);
  Status* status = scratch.data();
  for_each(queue, table.size + 1, [=] UNIQ_DEVICE(std::size_t at) {
    table.clear(at);
    if (at == 0) *status = {};
  });
  const std::size_t block_slots =
      std::min(queue.pool.tuning.gpu_block_table_slots, most_block_table_slots);
  launch<typename Insert<Key>::Shared>(
      queue.stream, queue.blocks_for(job.input.size),
      Insert<Key>{job.input, table, block_slots, job.options.counts, status});
  for_each(queue, table.size + 1, [=] UNIQ_DEVICE(std::size_t at) {
    if (table.slots[at].first != no_position) atomic_add(&status->groups, 1);
  });
  return queue.read(status);
}

/// Gives each used slot an id, in no fixed order, and copies it to the groups' arrays.
template <class Key>
void collect(const Queue& queue, Table<WordFor<Key>> table, Key* keys, Pos* counts, Pos* first) {
  const auto scratch = queue.array<Pos>(1);
  fill(queue, scratch, Pos{0});
  Pos* next_id = scratch.data();
  for_each(queue, table.size + 1, [=] UNIQ_DEVICE(std::size_t at) {
    auto& slot = table.slots[at];
    if (slot.first == no_position) return;
    const Pos id = atomic_add(next_id, 1);
    keys[id] = static_cast<Key>(slot.key);
    first[id] = slot.first;
    if (counts != nullptr) counts[id] = slot.count;
    slot.count = id;
  });
}

template <class Key>
void look_up_inverse(const Job<Key>& job, Table<WordFor<Key>> table, Ranks ranks) {
  const Input<Key> input = job.input;
  const core::IndexArray inverse = job.inverse;
  for_each(job.queue, input.size, [=] UNIQ_DEVICE(std::size_t i) {
    inverse.set(i, ranks(table.find(input.key(i)).count));
  });
}

template <class Key>
struct GpuHash {
  static std::size_t run(const Job<Key>& job) {
    using KeyTable = Table<WordFor<Key>>;
    const Queue& queue = job.queue;
    // This table is at most half full, so with unbounded probing it cannot overflow.
    const std::size_t safe_size = std::bit_ceil(2 * core::most_distinct<Key>(job.input.size));

    for (std::size_t size = std::min(queue.pool.tuning.gpu_first_table_slots, safe_size);;
         size = std::min(size * growth, safe_size)) {
      const auto slots = queue.array<typename KeyTable::Slot>(size + 1);
      const std::size_t probes = size == safe_size ? size : std::min(size, global_table_probes);
      const KeyTable table{slots.data(), size, probes, core::hash_seed()};
      const Status status = try_insert(job, table);
      if (status.overflowed != 0) continue;

      const auto keys = queue.array<Key>(status.groups);
      const auto counts = queue.array<Pos>(job.options.counts ? status.groups : 0);
      const auto first = queue.array<Pos>(status.groups);
      collect(queue, table, keys.data(), counts.data(), first.data());
      return emit<Key>(job,
                       {status.groups, /*sorted=*/false, keys.data(), counts.data(), first.data()},
                       [&](Ranks ranks) { look_up_inverse(job, table, ranks); });
    }
  }
};

}  // namespace
}  // namespace uniq::gpu

const uniq::Backend uniq::builtin::gpu_hash{
    .name = "gpu_hash",
    .description = "An open-addressing table on the GPU, with the same outputs for any schedule",
    .device = Device::cuda,
    .kernel = gpu::cuda_kernel<gpu::GpuHash>,
    .limits = gpu::limits,
};

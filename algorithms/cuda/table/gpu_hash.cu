// An open-addressing table that keeps each key's least position and its count. It is filled through
// a table per block (aggregate.hpp). Its size comes from an estimate of the groups (probe.hpp), so
// that it stays in the L2 cache while it can. An insertion tries a limited number of slots, and if
// one fails, the pass is repeated with a larger table. Only the groups are sorted, and a second
// pass looks up the inverse.
//
// The expected work is O(n), and scratch memory is proportional to k. It should win with up to
// about a million groups, and lose to cub_sort_rle when most keys are distinct.
#include "cuda/table/gpu_hash.hpp"

#include <algorithm>
#include <bit>

#include "cuda/table/aggregate.hpp"

namespace uniq::gpu {
namespace {

struct FillResult {
  unsigned overflowed;
  Pos groups;
};

/// Fills the table, and copies its groups out under ids in no fixed order.
template <class Key>
FillResult fill_table(const Job<Key>& job, const Profile<Key>& profile,
                      HashTable<WordFor<Key>> table, GroupArrays<Key> groups) {
  const Queue& queue = job.queue;
  const auto scratch = queue.array<FillResult>(1);
  FillResult* result = scratch.data();
  for_each(queue, table.slot_count(), [=] UNIQ_DEVICE(std::size_t at) {
    table.clear(at);
    if (at == 0) *result = {};
  });
  aggregate_keys(job, profile, table, &result->overflowed);
  for_each(queue, table.slot_count(), [=] UNIQ_DEVICE(std::size_t at) {
    auto& slot = table.slots[at];
    if (!slot.aggregate.used()) return;
    groups.take(atomic_add(&result->groups, 1), static_cast<Key>(slot.key), slot.aggregate);
  });
  return queue.read(result);
}

template <class Key>
struct GpuHash {
  static std::size_t run(const Job<Key>& job) {
    return *hash_route(job, probe(job), /*may_grow=*/true);
  }
};

}  // namespace

template <class Key>
std::optional<std::size_t> hash_route(const Job<Key>& job, const Profile<Key>& profile,
                                      bool may_grow) {
  using Table = HashTable<WordFor<Key>>;
  const Queue& queue = job.queue;
  const Thresholds& thresholds = queue.thresholds();
  const std::size_t max_groups = detail::max_distinct<Key>(job.input.size);
  // A table of this size is at most half full, so it cannot overflow if an insertion may try every
  // slot.
  const std::size_t safe_size = std::bit_ceil(2 * max_groups);
  const double wanted =
      std::min(profile.groups * thresholds.slots_per_group, static_cast<double>(safe_size));

  queue.state.route = "hash";
  for (std::size_t size = std::bit_ceil(static_cast<std::size_t>(wanted));;
       size = std::min(size * thresholds.table_growth, safe_size)) {
    const auto slots = queue.array<typename Table::Slot>(size + 1);
    const std::size_t probes = size == safe_size ? size : std::min(size, thresholds.table_probes);
    const Table table{slots.data(), size, probes, detail::hash_seed()};
    const GroupStore<Key> store(queue, std::min(table.slot_count(), max_groups));
    const GroupArrays<Key> groups = store.view();
    const FillResult result = fill_table(job, profile, table, groups);
    if (result.overflowed == 0) {
      return emit<Key>(job,
                       {result.groups, /*sorted=*/false, profile.range, groups.keys, groups.counts,
                        groups.first},
                       [&](Ranks ranks) { look_up_inverse(job, table, ranks); });
    }
    if (!may_grow) return std::nullopt;
    queue.state.route = "hash, after a full table";
  }
}

#define UNIQ_HASH_ROUTE(Key) \
  template std::optional<std::size_t> hash_route(const Job<Key>&, const Profile<Key>&, bool);
UNIQ_FOR_EACH_KEY(UNIQ_HASH_ROUTE)

}  // namespace uniq::gpu

namespace uniq::definitions {

extern const detail::Definition gpu_hash{
    .name = "gpu_hash",
    .description = "An open-addressing table sized by the groups, behind a table per block",
    .device = Device::cuda,
    .kernel = gpu::cuda_kernel<gpu::GpuHash>,
    .limits = detail::pos32_limits,
    .origin = Origin::ours,
};

}  // namespace uniq::definitions

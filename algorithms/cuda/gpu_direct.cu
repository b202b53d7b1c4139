// Direct addressing: a key's slot is its distance from the lowest key, divided by the power of two
// that all distances share. The slots are filled through a table per block (table/aggregate.hpp).
// They are in key order already, so a scan over them takes the place of a sort.
//
// The work is O(n + range), and scratch memory is 12 bytes for each value in the range. It should
// win for dense ids and for all 8- and 16-bit types. A range that is too wide is sorted, as by
// cub_sort_rle.
#include "cuda/gpu_direct.hpp"

#include "cuda/baselines/cub_sort_rle.hpp"
#include "cuda/cub/primitives.hpp"
#include "cuda/table/aggregate.hpp"

namespace uniq::gpu {
namespace {

template <class Key>
struct DirectTable {
  Aggregate* slots;
  KeyRange<Key> range;

  UNIQ_HOST_DEVICE std::size_t slot_count() const { return std::size_t{range.last} + 1; }
  UNIQ_DEVICE Aggregate& aggregate_at(std::size_t at) const { return slots[at]; }
  UNIQ_DEVICE Aggregate* find_or_insert(WordFor<Key> key) const {
    return &slots[range.offset(static_cast<Key>(key))];
  }
  UNIQ_DEVICE const Aggregate& find(Key key) const { return *find_or_insert(key); }
};

/// Copies the groups out in the order of their keys, and returns how many there are.
template <class Key>
Pos collect_in_order(const Queue& queue, DirectTable<Key> table, GroupArrays<Key> groups) {
  const std::size_t slots = table.slot_count();
  // One more entry makes the scan end in the total.
  const auto scratch = queue.array<Pos>(slots + 1);
  Pos* ids = scratch.data();
  for_each(queue, slots + 1, [=] UNIQ_DEVICE(std::size_t at) {
    ids[at] = at < slots && table.slots[at].used() ? 1 : 0;
  });
  exclusive_sum(queue, ids, ids, slots + 1);
  for_each(queue, slots, [=] UNIQ_DEVICE(std::size_t at) {
    if (table.slots[at].used()) groups.take(ids[at], table.range.key_at(at), table.slots[at]);
  });
  return queue.read(ids + slots);
}

template <class Key>
struct GpuDirect {
  static std::size_t run(const Job<Key>& job) {
    const Profile<Key> profile = probe(job);
    if (const auto groups = direct_route(job, profile)) return *groups;
    job.queue.state.route = "sort, as the range is wide";
    return sort_route(job, profile.range);
  }
};

}  // namespace

template <class Key>
std::optional<std::size_t> direct_route(const Job<Key>& job, const Profile<Key>& profile) {
  const Queue& queue = job.queue;
  const Thresholds& thresholds = queue.thresholds();
  const std::size_t size = job.input.size;
  const std::size_t max_slots =
      std::max(thresholds.always_direct_slots,
               std::min(thresholds.direct_slots, size * thresholds.direct_slots_per_key));
  if (profile.range.last >= max_slots) return std::nullopt;

  queue.state.route = "direct";
  const auto slots = queue.array<Aggregate>(std::size_t{profile.range.last} + 1);
  const DirectTable<Key> table{slots.data(), profile.range};
  fill(queue, slots, Aggregate{no_position, 0});
  aggregate_keys(job, profile, table, /*overflowed=*/nullptr);  // Every key has its slot.
  const GroupStore<Key> store(queue, std::min(slots.size(), size));
  const GroupArrays<Key> groups = store.view();
  const Pos count = collect_in_order(queue, table, groups);
  return emit<Key>(
      job, {count, /*sorted=*/true, profile.range, groups.keys, groups.counts, groups.first},
      [&](Ranks ranks) { look_up_inverse(job, table, ranks); });
}

#define UNIQ_DIRECT_ROUTE(Key) \
  template std::optional<std::size_t> direct_route(const Job<Key>&, const Profile<Key>&);
UNIQ_FOR_EACH_KEY(UNIQ_DIRECT_ROUTE)

}  // namespace uniq::gpu

namespace uniq::definitions {

extern const detail::Definition gpu_direct{
    .name = "gpu_direct",
    .description = "Direct addressing for narrow ranges and small types; sorts a wide range",
    .device = Device::cuda,
    .kernel = gpu::cuda_kernel<gpu::GpuDirect>,
    .limits = detail::pos32_limits,
    .origin = Origin::ours,
};

}  // namespace uniq::definitions

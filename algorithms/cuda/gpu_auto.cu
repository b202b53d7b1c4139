// The default on a GPU. One probe of the keys (probe.hpp) picks the route: direct addressing for a
// narrow range, the hash table for few enough groups, and otherwise the sort. If the probe's
// estimate was so low that the table fills up, the sort takes over. runtime/gpu_thresholds.hpp has
// the limits.
//
// A call costs no more than the chosen backend, which needs the same probe. So it should be near
// the best of them everywhere, and lose only where a threshold is wrong or a table fills up.
#include "cuda/baselines/cub_sort_rle.hpp"
#include "cuda/gpu_direct.hpp"
#include "cuda/table/gpu_hash.hpp"

namespace uniq::gpu {
namespace {

template <class Key>
struct GpuAuto {
  static std::size_t run(const Job<Key>& job) {
    const Thresholds& thresholds = job.queue.thresholds();
    job.queue.state.route = "sort";
    if (job.input.size <= thresholds.unprobed_size) return sort_route(job, {});

    const Profile<Key> profile = probe(job);
    if (const auto groups = direct_route(job, profile)) return *groups;
    if (profile.groups <= static_cast<double>(thresholds.hash_groups) &&
        profile.groups * thresholds.hash_keys_per_group <= job.input.size) {
      if (const auto groups = hash_route(job, profile, /*may_grow=*/false)) return *groups;
      job.queue.state.route = "sort, after a full table";
      // Whether a table fills up depends on the seed and the schedule, but the order that `any`
      // gives must not. So the sort gives first order, as the table would have.
      Options options = job.options;
      if (options.order == Order::any) options.order = Order::first;
      return sort_route<Key>({job.call, options, job.queue, job.input, job.inverse}, profile.range);
    }
    return sort_route(job, profile.range);
  }
};

}  // namespace
}  // namespace uniq::gpu

namespace uniq::definitions {

extern const detail::Definition gpu_auto{
    .name = "gpu_auto",
    .description = "One probe picks direct addressing, the hash table or the sort",
    .device = Device::cuda,
    .kernel = gpu::cuda_kernel<gpu::GpuAuto>,
    .limits = detail::pos32_limits,
    .origin = Origin::ours,
};

}  // namespace uniq::definitions

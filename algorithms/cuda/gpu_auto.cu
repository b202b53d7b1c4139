// One probe of the keys picks the route: direct addressing for a narrow range, the hash table for
// few enough groups, and otherwise the sort. If the probe's estimate was so low that the table
// fills up, it falls through to the sort. thresholds.hpp has the limits.
//
// It costs the chosen route, whose probe it shares, and should be near the best of them everywhere.
#include "core/registry.hpp"
#include "cuda/common/routes.hpp"

namespace uniq::gpu {
namespace {

template <class Key>
struct GpuAuto {
  static std::size_t run(const Job<Key>& job) {
    const Thresholds& thresholds = job.queue.thresholds();
    job.queue.pool.route = "sort";
    if (job.input.size <= thresholds.unprobed_size) return sort_route(job, {});

    const Profile<Key> profile = probe(job);
    if (const auto groups = direct_route(job, profile)) return *groups;
    if (profile.groups <= static_cast<double>(thresholds.hash_groups) &&
        profile.groups * thresholds.hash_keys_per_group <= job.input.size) {
      if (const auto groups = hash_route(job, profile, /*may_grow=*/false)) return *groups;
      job.queue.pool.route = "sort, after a full table";
      // Whether a table fills depends on the seed and the schedule, so `any` keeps its order.
      Options options = job.options;
      if (options.order == Order::any) options.order = Order::first;
      return sort_route<Key>({job.call, options, job.queue, job.input, job.inverse}, profile.range);
    }
    return sort_route(job, profile.range);
  }
};

}  // namespace
}  // namespace uniq::gpu

const uniq::core::Definition uniq::builtin::gpu_auto{
    .name = "gpu_auto",
    .description = "One probe picks direct addressing, the hash table or the sort",
    .device = Device::cuda,
    .kernel = gpu::cuda_kernel<gpu::GpuAuto>,
    .limits = core::pos32_limits,
};

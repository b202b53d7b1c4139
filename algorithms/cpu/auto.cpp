// The library's default. A small input goes to sweeps or one table. For a larger one a sample picks
// the route: one pass for keys that are in order, direct addressing for a narrow range, a table per
// thread for few groups, and partitions for many. The first three check the sample's claim as they
// go, and hand over to the next when it was wrong. core/tuning.hpp has the limits.
//
// It costs the route that it ends on, and at worst one cheap pass for each that it left.
#include <algorithm>

#include "core/registry.hpp"
#include "cpu/common/routes.hpp"
#include "cpu/common/sample.hpp"

namespace uniq::cpu {
namespace {

/// With more slots than this for each group, a table is smaller and so faster.
constexpr std::size_t direct_slots_per_group = 64;
/// First order has an id in each slot, and looks every key up there, so it leaves the cache sooner.
constexpr std::size_t first_order_slot_cost = 4;
/// With so many keys to a group, what a table pays for a new group no longer shows.
constexpr std::size_t small_table_keys_per_group = 256;

template <class Key, class Pos>
struct Auto {
  static void run(core::Job<Key>& job) {
    const core::Tuning& tuning = job.pool.tuning;
    if (job.size <= tuning.unsampled_size) {
      if (!sweep_route(job)) table_route<Key, Pos>(job, {});
      return;
    }

    const Sample<Key> sample(job, Sample<Key>::usual_size(job.size));
    const bool in_order = sample.ascended() || sample.descended();
    if (in_order && ordered_input_route(job, !sample.ascended())) return;

    const std::size_t groups = sample.groups();
    // Direct addressing marks first positions in a bitmap of the input. A small table is as fast.
    const bool small_table = job.needs_first() && groups <= tuning.prefetch_groups &&
                             groups * small_table_keys_per_group <= job.size;
    if (!small_table && direct(job, sample, groups)) return;

    // Where most keys start a group, a smaller table loses too.
    if (groups > std::clamp(job.size / 4, tuning.table_groups / 4, tuning.table_groups)) {
      partition_route<Key, Pos>(job);
    } else {
      table_or_larger(job, sample, groups);
    }
  }

  static bool direct(core::Job<Key>& job, const Sample<Key>& sample, std::size_t groups) {
    const core::Tuning& tuning = job.pool.tuning;
    const std::size_t slot_cost = job.options.order == Order::first ? first_order_slot_cost : 1;
    const std::size_t most_slots =
        std::min({std::max(direct_slots_per_group * groups, tuning.least_direct_slots),
                  tuning.direct_slots_per_key * job.size, tuning.most_direct_slots / slot_cost});
    return direct_route<Key, Pos>(job, sample.range(), most_slots);
  }

  static void table_or_larger(core::Job<Key>& job, const Sample<Key>& sample, std::size_t groups) {
    // Whether a table gives up depends on the threads, so what follows must give `any` the same
    // order. Direct addressing, which narrow keys would end in, does so only with first positions.
    const bool direct_agrees = job.needs_first() || job.options.order == Order::sorted;
    TablePlan plan{groups + groups / 2};
    if (sizeof(Key) > 2) plan.most_groups = 2 * job.pool.tuning.table_groups;
    if (table_route<Key, Pos>(job, plan)) return;
    if (direct_agrees && direct(job, sample, plan.most_groups)) {
      job.pool.route = "direct, after a full table";
    } else {
      partition_route<Key, Pos>(job);
      job.pool.route = "partitions, after a full table";
    }
  }
};

}  // namespace
}  // namespace uniq::cpu

const uniq::core::Definition uniq::builtin::automatic{
    .name = "auto",
    .description = "The default: a sample picks a table, direct addressing or partitions",
    .kernel = core::cpu_kernel<cpu::Auto>,
};

// TVM's pipeline: argsort, compare neighbours, scan, scatter. Keys travel with their positions, so
// that a comparison reads nothing else. std::sort is faster than std::stable_sort, most of all on
// duplicates, and a group's first position is simply the least in its run.
//
// O(n log n) time, and up to 16 bytes per element whatever the number of groups. Its cost hardly
// depends on the keys, but every comparison is a branch that is hard to predict.
#include <algorithm>

#include "core/emit_runs.hpp"
#include "core/job.hpp"
#include "core/registry.hpp"

namespace uniq {
namespace {

template <class Key, class Pos>
struct StdSort {
  struct Pair {
    Key key;
    Pos position;
  };

  static void run(core::Job<Key>& job) {
    if (!core::needs_positions(job)) {
      const core::Scratch<Key> keys(job.pool, job.size);
      job.load(0, keys);
      std::sort(keys.begin(), keys.end());
      core::emit_runs(job, [sorted = keys.data()](std::size_t i) { return sorted[i]; });
      return;
    }

    const core::Scratch<Pair> scratch(job.pool, job.size);
    Pair* pairs = scratch.data();
    job.for_each_key(0, job.size,
                     [&](std::size_t i, Key key) { pairs[i] = {key, static_cast<Pos>(i)}; });
    std::sort(pairs, pairs + job.size, [](const Pair& a, const Pair& b) { return a.key < b.key; });
    core::emit_runs(
        job, [pairs](std::size_t i) { return pairs[i].key; },
        [pairs](std::size_t i) { return pairs[i].position; });
  }
};

}  // namespace

const Backend builtin::std_sort{
    .name = "std_sort",
    .description = "TVM's pipeline: argsort with std::sort, compare neighbours, scan, scatter",
    .kernel = core::cpu_kernel<StdSort>,
};

}  // namespace uniq

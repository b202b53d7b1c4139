// TVM's pipeline over any comparison sort: argsort, compare neighbours, scan, scatter.
#pragma once

#include <functional>

#include "core/emit_runs.hpp"
#include "core/job.hpp"

namespace uniq::cpu {

/// `Sort::sort(call, begin, end, less)` need not be stable, since a group's first position is the
/// least in its run. Keys travel with their positions, so that a comparison reads nothing else.
template <class Sort>
struct ArgsortPipeline {
  template <class Key, class Pos>
  struct For {
    struct Pair {
      Key key;
      Pos position;
    };

    static void run(core::Job<Key>& job) {
      if (!core::needs_positions(job)) {
        const core::Scratch<Key> keys(job.pool, job.size);
        job.load(0, keys);
        Sort::sort(job.call, keys.begin(), keys.end(), std::less());
        core::emit_runs(job, [sorted = keys.data()](std::size_t i) { return sorted[i]; });
        return;
      }

      const core::Scratch<Pair> scratch(job.pool, job.size);
      Pair* pairs = scratch.data();
      job.for_each_key(0, job.size,
                       [&](std::size_t i, Key key) { pairs[i] = {key, static_cast<Pos>(i)}; });
      Sort::sort(job.call, pairs, pairs + job.size,
                 [](const Pair& a, const Pair& b) { return a.key < b.key; });
      core::emit_runs(
          job, [pairs](std::size_t i) { return pairs[i].key; },
          [pairs](std::size_t i) { return pairs[i].position; });
    }
  };
};

}  // namespace uniq::cpu

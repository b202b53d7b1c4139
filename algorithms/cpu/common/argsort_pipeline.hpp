// TVM's pipeline over any comparison sort: argsort, compare neighbours, scan, scatter.
#pragma once

#include <functional>

#include "core/emit_runs.hpp"
#include "core/job.hpp"
#include "core/strings.hpp"

namespace uniq::cpu {

/// `Sort::sort(call, begin, end, less)` need not be stable, since a group's first position is the
/// least in its run. Keys travel with their positions, so that a comparison reads nothing else.
template <class Sort>
struct ArgsortPipeline {
  static std::size_t on_strings(const Call& call) {
    const auto number = [&](const core::Strings& strings, core::IndexArray ids) {
      struct Pair {
        std::string_view text;
        std::size_t position;
      };
      const core::Scratch<Pair> pairs(core::Pool::of(call.workspace), strings.size);
      for (std::size_t i = 0; i < strings.size; ++i) pairs[i] = {strings[i], i};
      Sort::sort(call, pairs.begin(), pairs.end(),
                 [](const Pair& a, const Pair& b) { return a.text < b.text; });
      std::size_t id = 0;
      for (std::size_t i = 0; i < strings.size; ++i) {
        if (i > 0 && pairs[i].text != pairs[i - 1].text) ++id;
        ids.set(pairs[i].position, id);
      }
      return id + 1;
    };
    return core::answer_numbered(call, core::Arrangement::by_key, number);
  }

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

// TVM's pipeline over any comparison sort: argsort, compare neighbours, scan, scatter.
#pragma once

#include <functional>

#include "call/job.hpp"
#include "composite/strings.hpp"
#include "cpu/baselines/copied_text.hpp"
#include "emit/emit_runs.hpp"

namespace uniq::cpu {

/// `Sort::sort(call, begin, end, less)` need not be stable, since a group's first position is found
/// as the least in its run. Keys are sorted together with their positions, so that a comparison
/// reads nothing else.
template <class Sort>
struct ArgsortPipeline {
  static std::size_t on_strings(const Call& call) {
    const auto assign_ids = [&](const detail::Strings& strings, detail::IndexArray ids) {
      struct Pair {
        std::string_view text;
        std::size_t position;
      };
      detail::Pool& pool = detail::pool_of(call.workspace);
      const detail::Scratch<Pair> pairs(pool, strings.size);
      const CopiedText texts(pool, strings);
      for (std::size_t i = 0; i < strings.size; ++i) pairs[i] = {texts[i], i};
      Sort::sort(call, pairs.begin(), pairs.end(),
                 [](const Pair& a, const Pair& b) { return a.text < b.text; });
      std::size_t id = 0;
      for (std::size_t i = 0; i < strings.size; ++i) {
        if (i > 0 && pairs[i].text != pairs[i - 1].text) ++id;
        ids.set(pairs[i].position, id);
      }
      return id + 1;
    };
    return detail::unique_strings_by(call, detail::IdOrder::by_key, assign_ids);
  }

  template <class Key, class Pos>
  struct For {
    struct Pair {
      Key key;
      Pos position;
    };

    static void run(detail::Job<Key>& job) {
      if (!detail::needs_positions(job)) {
        const detail::Scratch<Key> keys(job.pool, job.size);
        job.load(0, keys);
        Sort::sort(job.call, keys.begin(), keys.end(), std::less());
        detail::emit_runs(job, [sorted = keys.data()](std::size_t i) { return sorted[i]; });
        return;
      }

      const detail::Scratch<Pair> scratch(job.pool, job.size);
      Pair* pairs = scratch.data();
      job.for_each_key(0, job.size,
                       [&](std::size_t i, Key key) { pairs[i] = {key, static_cast<Pos>(i)}; });
      Sort::sort(job.call, pairs, pairs + job.size,
                 [](const Pair& a, const Pair& b) { return a.key < b.key; });
      detail::emit_runs(
          job, [pairs](std::size_t i) { return pairs[i].key; },
          [pairs](std::size_t i) { return pairs[i].position; });
    }
  };
};

}  // namespace uniq::cpu

// TensorFlow's kernel over any map with the standard interface: ids by first occurrence.
#pragma once

#include "core/emit_groups.hpp"
#include "core/job.hpp"
#include "core/strings.hpp"

namespace uniq::cpu {

/// `Style` has the type `Map<Key, Pos>`, an estimate `bytes_of(map)`, and two choices:
/// `reserved_per_key`, and `counts_from_inverse` for counting in a second pass.
template <class Style>
struct MapPipeline {
  static std::size_t on_strings(const Call& call) {
    const auto number = [&](const core::Strings& strings, core::IndexArray ids) {
      core::HeapCharge heap(core::Pool::of(call.workspace));
      typename Style::template Map<std::string_view, std::size_t> map;
      heap.grow_to(Style::reserved_per_key * strings.size * sizeof(void*));
      map.reserve(Style::reserved_per_key * strings.size);
      for (std::size_t i = 0; i < strings.size; ++i) {
        ids.set(i, map.try_emplace(strings[i], map.size()).first->second);
        if (i % core::block_size == 0) heap.grow_to(Style::bytes_of(map));
      }
      return map.size();
    };
    return core::answer_numbered(call, core::Arrangement::by_first, number);
  }

  template <class Key, class Pos>
  struct For {
    static void run(core::Job<Key>& job) {
      const core::IndexArray inverse = job.inverse;
      const bool counted = job.options.counts;
      // Sized for the worst case; the pages past the last group are never touched.
      const std::size_t most_groups = job.most_groups();
      const core::Scratch<Key> keys(job.pool, most_groups);
      const core::Scratch<Pos> first(job.pool, job.needs_first() ? most_groups : 0);
      const core::Scratch<Pos> counts(job.pool, counted ? most_groups : 0);
      // Without an inverse, counting at once is cheaper than looking every key up again.
      const bool count_later = counted && inverse && Style::counts_from_inverse;
      Pos* const counts_now = count_later ? nullptr : counts.data();

      core::HeapCharge heap(job.pool);
      typename Style::template Map<Key, Pos> ids;
      heap.grow_to(Style::reserved_per_key * most_groups * sizeof(void*));
      ids.reserve(Style::reserved_per_key * most_groups);

      const auto id_of = [&](Key key, std::size_t position) {
        const auto [entry, added] = ids.try_emplace(key, static_cast<Pos>(ids.size()));
        const Pos id = entry->second;
        if (added) {
          keys[id] = key;
          if (first.data()) first[id] = static_cast<Pos>(position);
          if (counted) counts[id] = 0;
        }
        return id;
      };
      job.for_each_block(0, job.size, [&](std::size_t base, std::span<const Key> block) {
        const Key* const ahead = job.block_after(base);
        for (std::size_t i = 0; i < block.size(); ++i) {
          __builtin_prefetch(ahead + i);  // As the hardware would for a plain loop over the input.
          const Pos id = id_of(block[i], base + i);
          if (inverse) inverse.set(base + i, id);
          if (counts_now) ++counts_now[id];
        }
        heap.grow_to(Style::bytes_of(ids));
      });

      for (std::size_t i = 0; count_later && i < job.size; ++i) ++counts[inverse.get(i)];
      core::Groups<Key, Pos>{ids.size(), core::Arrangement::by_first, keys.data(), counts.data(),
                             first.data()}
          .emit(job);
    }
  };
};

}  // namespace uniq::cpu

// TensorFlow's kernel over any map with the standard interface: ids by first occurrence.
#pragma once

#include "call/job.hpp"
#include "composite/strings.hpp"
#include "emit/emit_groups.hpp"

namespace uniq::cpu {

/// `Style` supplies the type `Map<Key, Pos>` and `bytes_of(map)`, an estimate of its memory. Its
/// `reserved_per_key` says how much room to reserve, and `counts_from_inverse` whether to count in
/// a second pass.
template <class Style>
struct MapPipeline {
  static std::size_t on_strings(const Call& call) {
    const auto assign_ids = [&](const detail::Strings& strings, detail::IndexArray ids) {
      detail::HeapCharge heap(detail::pool_of(call.workspace));
      typename Style::template Map<std::string_view, std::size_t> map;
      heap.grow_to(Style::reserved_per_key * strings.size * sizeof(void*));
      map.reserve(Style::reserved_per_key * strings.size);
      for (std::size_t i = 0; i < strings.size; ++i) {
        ids.set(i, map.try_emplace(strings[i], map.size()).first->second);
        if (i % detail::block_size == 0) heap.grow_to(Style::bytes_of(map));
      }
      return map.size();
    };
    return detail::unique_strings_by(call, detail::IdOrder::by_first, assign_ids);
  }

  template <class Key, class Pos>
  struct For {
    static void run(detail::Job<Key>& job) {
      const detail::IndexArray inverse = job.inverse;
      const bool counted = job.options.counts;
      // Sized for the worst case; the pages past the last group are never touched.
      const std::size_t max_groups = job.max_groups();
      const detail::Scratch<Key> keys(job.pool, max_groups);
      const detail::Scratch<Pos> first(job.pool, job.needs_first() ? max_groups : 0);
      const detail::Scratch<Pos> counts(job.pool, counted ? max_groups : 0);
      // Without an inverse, counting at once is cheaper than looking every key up again.
      const bool count_later = counted && inverse && Style::counts_from_inverse;
      Pos* const counts_now = count_later ? nullptr : counts.data();

      detail::HeapCharge heap(job.pool);
      typename Style::template Map<Key, Pos> ids;
      heap.grow_to(Style::reserved_per_key * max_groups * sizeof(void*));
      ids.reserve(Style::reserved_per_key * max_groups);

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
          __builtin_prefetch(ahead + i);  // The hardware would do this for a plain loop.
          const Pos id = id_of(block[i], base + i);
          if (inverse) inverse.set(base + i, id);
          if (counts_now) ++counts_now[id];
        }
        heap.grow_to(Style::bytes_of(ids));
      });

      for (std::size_t i = 0; count_later && i < job.size; ++i) ++counts[inverse.get(i)];
      detail::Groups<Key, Pos>{ids.size(), detail::IdOrder::by_first, keys.data(), counts.data(),
                               first.data()}
          .emit(job);
    }
  };
};

}  // namespace uniq::cpu

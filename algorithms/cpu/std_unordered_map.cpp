// TensorFlow's original kernel, and the baseline that speeds are stated against. One
// std::unordered_map, reserved for 2n keys as TensorFlow's is, gives ids by first occurrence.
// Counts come from a second pass.
//
// Expected O(n) time. Memory is 16 bytes of buckets per element and a heap node per group. Each
// lookup chases pointers, so it falls far behind once the groups leave the cache.
#include <unordered_map>

#include "core/emit_groups.hpp"
#include "core/job.hpp"
#include "core/registry.hpp"

namespace uniq {
namespace {

/// A node of libstdc++'s map, as malloc rounds it.
constexpr std::size_t node_bytes = 32;

template <class Key, class Pos>
struct StdUnorderedMap {
  static void count_ids(core::IndexArray inverse, std::size_t size, Pos* counts) {
    for (std::size_t i = 0; i < size; ++i) ++counts[inverse.get(i)];
  }

  static void run(core::Job<Key>& job) {
    const core::IndexArray inverse = job.inverse;
    const bool counted = job.options.counts;
    // Sized for the worst case; the pages past the last group are never touched.
    const std::size_t most_groups = job.most_groups();
    const core::Scratch<Key> keys(job.pool, most_groups);
    const core::Scratch<Pos> first(job.pool, job.needs_first() ? most_groups : 0);

    core::HeapCharge heap(job.pool);
    const std::size_t buckets = 2 * most_groups;
    heap.grow_to(buckets * sizeof(void*));
    std::unordered_map<Key, Pos> ids;
    ids.reserve(buckets);
    // Without an inverse to count from, counting here is cheaper than looking every key up again.
    const core::Scratch<Pos> counts(job.pool, counted ? most_groups : 0);
    const bool count_now = counted && !inverse;

    job.for_each_block(0, job.size, [&](std::size_t base, std::span<const Key> block) {
      for (std::size_t i = 0; i < block.size(); ++i) {
        const auto [entry, added] = ids.try_emplace(block[i], static_cast<Pos>(ids.size()));
        const Pos id = entry->second;
        if (added) {
          keys[id] = block[i];
          if (first.data()) first[id] = static_cast<Pos>(base + i);
          if (counted) counts[id] = 0;
        }
        if (inverse) inverse.set(base + i, id);
        if (count_now) ++counts[id];
      }
      heap.grow_to(buckets * sizeof(void*) + ids.size() * node_bytes);
    });

    if (counted && inverse) count_ids(inverse, job.size, counts.data());
    core::Groups<Key, Pos>{ids.size(), core::Arrangement::by_first, keys.data(), counts.data(),
                           first.data()}
        .emit(job);
  }
};

}  // namespace

const Backend builtin::std_unordered_map{
    .name = "std_unordered_map",
    .description = "TensorFlow's kernel: one std::unordered_map, counts in a second pass",
    .kernel = core::cpu_kernel<StdUnorderedMap>,
};

}  // namespace uniq

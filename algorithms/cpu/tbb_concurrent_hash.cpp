// All threads share one tbb::concurrent_hash_map from key to id. Ids come from a counter, so they
// differ from call to call; a group's least position and its count do not, and the outputs are
// ranked from those. The answer is therefore the same at any thread count.
//
// Expected O(n) work, and a heap node and a bucket per group. Every lookup takes locks, so few or
// hot keys make the threads queue; it needs many groups and many cores to pay.
#include <tbb/concurrent_hash_map.h>

#include <algorithm>
#include <atomic>

#include "core/emit_groups.hpp"
#include "core/hash.hpp"
#include "core/job.hpp"
#include "core/parallel.hpp"
#include "core/registry.hpp"

namespace uniq {
namespace {

/// A node and its share of the buckets.
constexpr std::size_t entry_bytes = 64;
/// The threads meet after this many keys, so that the map's growth can be charged to the workspace.
constexpr std::size_t wave_size = std::size_t{1} << 22;

/// TBB takes the low bits of a hash, and its default leaves strided keys in one bucket.
template <class Key>
struct HashCompare {
  std::uint64_t seed = core::hash_seed();

  std::size_t hash(Key key) const {
    const std::uint64_t mixed = core::hash(key, seed);
    return mixed ^ (mixed >> 32);
  }
  bool equal(Key a, Key b) const { return a == b; }
};

#ifdef UNIQ_THREAD_SANITIZER
/// It cannot see TBB's allocator hand a freed block to another thread.
template <class T>
using Allocator = std::allocator<T>;
#else
template <class T>
using Allocator = tbb::tbb_allocator<T>;
#endif

template <class Pos>
void lower_to(Pos& least, Pos position) {
  const std::atomic_ref<Pos> shared(least);
  Pos seen = shared.load(std::memory_order_relaxed);
  while (position < seen &&
         !shared.compare_exchange_weak(seen, position, std::memory_order_relaxed)) {
  }
}

template <class Key, class Pos>
struct TbbConcurrentHash {
  using Map =
      tbb::concurrent_hash_map<Key, Pos, HashCompare<Key>, Allocator<std::pair<const Key, Pos>>>;
  using Groups = core::Groups<Key, Pos>;

  static void run(core::Job<Key>& job) {
    // Sized for the worst case; the pages past the last group are never touched.
    const std::size_t most_groups = job.most_groups();
    const bool needs_first = Groups::needs_first(job, core::Arrangement::arbitrary);
    const core::Scratch<Key> keys(job.pool, most_groups);
    const core::Scratch<Pos> counts(job.pool, job.options.counts ? most_groups : 0);
    const core::Scratch<Pos> first(job.pool, needs_first ? most_groups : 0);
    core::HeapCharge heap(job.pool);
    Map ids;
    std::atomic<Pos> groups = 0;

    const auto id_of = [&](Key key, Pos position) {
      // Most keys are there already, and readers of one entry do not exclude each other.
      if (typename Map::const_accessor found; ids.find(found, key)) return found->second;
      typename Map::accessor entry;
      if (ids.insert(entry, key)) {
        const Pos id = groups.fetch_add(1, std::memory_order_relaxed);
        entry->second = id;
        keys[id] = key;
        if (counts.data()) counts[id] = 0;
        if (first.data()) first[id] = position;
      }
      return entry->second;
    };

    for (std::size_t wave = 0; wave < job.size; wave += wave_size) {
      const std::size_t size = std::min(wave_size, job.size - wave);
      core::parallel_for(job.call, size, [&](std::size_t begin, std::size_t end) {
        job.for_each_key(wave + begin, wave + end, [&](std::size_t i, Key key) {
          const Pos id = id_of(key, static_cast<Pos>(i));
          if (job.inverse) job.inverse.set(i, id);
          if (counts.data()) std::atomic_ref(counts[id]).fetch_add(1, std::memory_order_relaxed);
          if (first.data()) lower_to(first[id], static_cast<Pos>(i));
        });
      });
      heap.grow_to(groups * entry_bytes);
    }
    Groups{groups, core::Arrangement::arbitrary, keys.data(), counts.data(), first.data()}.emit(
        job, /*parallel=*/true);
  }
};

}  // namespace

const core::Definition builtin::tbb_concurrent_hash{
    .name = "tbb_concurrent_hash",
    .description = "TBB's concurrent_hash_map on all threads, with the same answer at any count",
    .kernel = core::cpu_kernel<TbbConcurrentHash>,
};

}  // namespace uniq

// All threads share one tbb::concurrent_hash_map from key to id. Ids come from a counter, so they
// differ from call to call. A group's least position and its count do not, and the outputs are
// ranked from those. The answer is therefore the same at any thread count.
//
// The expected work is O(n), and memory is a heap node and a bucket per group. Every lookup takes
// locks, so it loses when few or hot keys make the threads queue. It can win only with many groups
// and many cores.
#include <tbb/concurrent_hash_map.h>

#include <algorithm>
#include <atomic>

#include "call/hash.hpp"
#include "call/job.hpp"
#include "emit/emit_groups.hpp"
#include "runtime/fork.hpp"
#include "runtime/parallel.hpp"

namespace uniq::cpu {
namespace {

/// The size of a node and its share of the buckets.
constexpr std::size_t entry_bytes = 64;
/// The threads meet after this many keys, so that the map's growth can be charged to the workspace.
constexpr std::size_t wave_size = std::size_t{1} << 22;

/// TBB takes the low bits of a hash, and its default leaves strided keys in one bucket.
template <class Key>
struct HashCompare {
  std::uint64_t seed = detail::hash_seed();

  std::size_t hash(Key key) const {
    const std::uint64_t mixed = detail::hash(key, seed);
    return mixed ^ (mixed >> 32);
  }
  bool equal(Key a, Key b) const { return a == b; }
};

#ifdef UNIQ_THREAD_SANITIZER
/// ThreadSanitizer cannot see TBB's allocator hand a freed block to another thread.
template <class T>
using Allocator = std::allocator<T>;
#else
/// TBB's allocator, except in a forked child that must keep away from its locks.
template <class T>
struct Allocator {
  using value_type = T;

  Allocator() = default;
  template <class Other>
  Allocator(const Allocator<Other>& /*other*/) {}

  static T* allocate(std::size_t size) {
    return detail::tbb_is_safe() ? tbb::tbb_allocator<T>().allocate(size)
                                 : std::allocator<T>().allocate(size);
  }
  static void deallocate(T* data, std::size_t size) {
    if (detail::tbb_is_safe()) {
      tbb::tbb_allocator<T>().deallocate(data, size);
    } else {
      std::allocator<T>().deallocate(data, size);
    }
  }
  friend bool operator==(const Allocator&, const Allocator&) = default;
};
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
  using Groups = detail::Groups<Key, Pos>;

  static void run(detail::Job<Key>& job) {
    // Sized for the worst case; the pages past the last group are never touched.
    const std::size_t max_groups = job.max_groups();
    const bool needs_first = Groups::needs_first(job, detail::IdOrder::arbitrary);
    const detail::Scratch<Key> keys(job.pool, max_groups);
    const detail::Scratch<Pos> counts(job.pool, job.options.counts ? max_groups : 0);
    const detail::Scratch<Pos> first(job.pool, needs_first ? max_groups : 0);
    detail::HeapCharge heap(job.pool);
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
      detail::parallel_for(job.call, size, [&](std::size_t begin, std::size_t end) {
        job.for_each_key(wave + begin, wave + end, [&](std::size_t i, Key key) {
          const Pos id = id_of(key, static_cast<Pos>(i));
          if (job.inverse) job.inverse.set(i, id);
          if (counts.data()) std::atomic_ref(counts[id]).fetch_add(1, std::memory_order_relaxed);
          if (first.data()) lower_to(first[id], static_cast<Pos>(i));
        });
      });
      heap.grow_to(groups * entry_bytes);
    }
    Groups{groups, detail::IdOrder::arbitrary, keys.data(), counts.data(), first.data()}.emit(
        job, /*parallel=*/true);
  }
};

}  // namespace
}  // namespace uniq::cpu

namespace uniq::definitions {

extern const detail::Definition tbb_concurrent_hash{
    .name = "tbb_concurrent_hash",
    .description = "TBB's concurrent_hash_map on all threads, with the same answer at any count",
    .kernel = detail::cpu_kernel<cpu::TbbConcurrentHash>,
    .origin = Origin::baseline,
};

}  // namespace uniq::definitions

// The sorting pipeline on Highway's vectorised sort, which picks its instruction set at run time.
// Values and counts need only the keys sorted. For positions, core/key_sort.cpp splits the keys
// into cache-sized buckets and sorts each as 32-bit words.
//
// O(n log n) time, and a key and a position per element, twice that if most keys crowd into one
// bucket. It wins sorted order when most keys are distinct, and loses to hashing when few are.
#include <type_traits>

#include "core/emit_runs.hpp"
#include "core/job.hpp"
#include "core/key_sort.hpp"
#include "core/registry.hpp"

namespace uniq {
namespace {

template <class Key, class Pos>
struct SimdSort {
  static void run(core::Job<Key>& job) {
    if (!core::needs_positions(job)) {
      // Highway has no sort for single bytes.
      using Word = std::conditional_t<sizeof(Key) == 1, std::uint16_t, Key>;
      const core::Scratch<Word> scratch(job.pool, job.size);
      Word* words = scratch.data();
      job.for_each_key(0, job.size, [words](std::size_t i, Key key) { words[i] = key; });
      core::sort_keys(std::span(words, job.size));
      core::emit_runs(job, [words](std::size_t i) { return static_cast<Key>(words[i]); });
      return;
    }

    const core::SortedKeys<Key, Pos> sorted(
        job.pool, job.size, [&](std::size_t begin, std::span<Key> keys) { job.load(begin, keys); });
    core::emit_runs(
        job, [keys = sorted.keys.data()](std::size_t i) { return keys[i]; },
        [positions = sorted.positions.data()](std::size_t i) { return positions[i]; });
  }
};

}  // namespace

const core::Definition builtin::simd_sort{
    .name = "simd_sort",
    .description = "Highway's vectorised sort over cache-sized buckets, with run-time dispatch",
    .kernel = core::cpu_kernel<SimdSort>,
};

}  // namespace uniq

// Sorts all keys with Highway's vectorised sort, which picks its instruction set at run time, and
// then compares neighbours. Values and counts need only the keys to be sorted. If positions are
// needed, sort/key_sort.cpp splits the keys into cache-sized buckets and sorts each as 32-bit
// words.
//
// The time is O(n log n), on one thread. Scratch memory is a key and a position per element, or
// twice that if most keys crowd into one bucket. It wins in sorted order when most keys are
// distinct, and loses to hashing when few are.
#include <type_traits>

#include "call/job.hpp"
#include "emit/emit_runs.hpp"
#include "sort/key_sort.hpp"

namespace uniq::cpu {
namespace {

template <class Key, class Pos>
struct SimdSort {
  static void run(detail::Job<Key>& job) {
    if (!detail::needs_positions(job)) {
      // Highway has no sort for single bytes.
      using Word = std::conditional_t<sizeof(Key) == 1, std::uint16_t, Key>;
      const detail::Scratch<Word> scratch(job.pool, job.size);
      Word* words = scratch.data();
      job.for_each_key(0, job.size, [words](std::size_t i, Key key) { words[i] = key; });
      detail::sort_keys(std::span(words, job.size));
      detail::emit_runs(job, [words](std::size_t i) { return static_cast<Key>(words[i]); });
      return;
    }

    const detail::SortedKeys<Key, Pos> sorted(
        job.state, job.size,
        [&](std::size_t begin, std::span<Key> keys) { job.load(begin, keys); });
    detail::emit_runs(
        job, [keys = sorted.keys.data()](std::size_t i) { return keys[i]; },
        [positions = sorted.positions.data()](std::size_t i) { return positions[i]; });
  }
};

}  // namespace
}  // namespace uniq::cpu

namespace uniq::definitions {

extern const detail::Definition simd_sort{
    .name = "simd_sort",
    .description = "Highway's vectorised sort over cache-sized buckets, with run-time dispatch",
    .kernel = detail::cpu_kernel<cpu::SimdSort>,
    .origin = Origin::ours,
};

}  // namespace uniq::definitions

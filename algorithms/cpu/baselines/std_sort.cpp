// TVM's pipeline: argsort, compare neighbours, scan, scatter. It uses std::sort, which is faster
// than std::stable_sort, most of all on duplicates.
//
// The time is O(n log n). Memory is up to 16 bytes per element whatever the number of groups;
// strings take 24 bytes each, and a copy of their text. Its strength is that its cost hardly
// depends on the keys. It loses to simd_sort because every comparison is a branch that is hard to
// predict, and to hashing when there are few groups.
#include <algorithm>

#include "cpu/baselines/argsort_pipeline.hpp"

namespace uniq::cpu {
namespace {

struct StdSort {
  static void sort(const Call& /*call*/, auto* begin, auto* end, auto less) {
    std::sort(begin, end, less);
  }
};

}  // namespace
}  // namespace uniq::cpu

namespace uniq::definitions {

extern const detail::Definition std_sort{
    .name = "std_sort",
    .description = "TVM's pipeline: argsort with std::sort, compare neighbours, scan, scatter",
    .kernel = detail::cpu_kernel<cpu::ArgsortPipeline<cpu::StdSort>::For>,
    .string_kernel = cpu::ArgsortPipeline<cpu::StdSort>::on_strings,
    .origin = Origin::baseline,
};

}  // namespace uniq::definitions

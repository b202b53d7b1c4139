// TVM's pipeline: argsort, compare neighbours, scan, scatter. std::sort is faster than
// std::stable_sort, most of all on duplicates.
//
// O(n log n) time, and up to 16 bytes per element whatever the number of groups. Its cost hardly
// depends on the keys, but every comparison is a branch that is hard to predict.
#include <algorithm>

#include "core/registry.hpp"
#include "cpu/common/argsort_pipeline.hpp"

namespace uniq {
namespace {

struct StdSort {
  static void sort(const Call& /*call*/, auto* begin, auto* end, auto less) {
    std::sort(begin, end, less);
  }
};

}  // namespace

const core::Definition builtin::std_sort{
    .name = "std_sort",
    .description = "TVM's pipeline: argsort with std::sort, compare neighbours, scan, scatter",
    .kernel = core::cpu_kernel<cpu::ArgsortPipeline<StdSort>::For>,
    .string_kernel = cpu::ArgsortPipeline<StdSort>::on_strings,
};

}  // namespace uniq

// std_sort's pipeline with tbb::parallel_sort, which is the usual first step to use more cores.
//
// The work is O(n log n), and the memory is std_sort's. Only the sort is parallel. It beats
// std_sort on large inputs with several cores, and loses to hashing when there are few groups.
#include <tbb/parallel_sort.h>

#include <algorithm>

#include "cpu/baselines/argsort_pipeline.hpp"
#include "runtime/parallel.hpp"

namespace uniq::peers {
namespace {

struct TbbParallelSort {
  static void sort([[maybe_unused]] const Call& call, auto* begin, auto* end, auto less) {
#ifdef UNIQ_THREAD_SANITIZER
    std::sort(begin, end, less);  // ThreadSanitizer cannot see the synchronisation inside TBB.
#else
    detail::with_threads(call, [&] { tbb::parallel_sort(begin, end, less); });
#endif
  }
};

}  // namespace
}  // namespace uniq::peers

namespace uniq::definitions {

extern const detail::Definition tbb_parallel_sort{
    .name = "tbb_parallel_sort",
    .description = "Argsort with tbb::parallel_sort, compare neighbours, scan, scatter",
    .kernel = detail::cpu_kernel<cpu::ArgsortPipeline<peers::TbbParallelSort>::For>,
    .string_kernel = cpu::ArgsortPipeline<peers::TbbParallelSort>::on_strings,
    .origin = Origin::peer,
};

}  // namespace uniq::definitions

// std_sort's pipeline with tbb::parallel_sort, the usual first step to use more cores.
#include <tbb/parallel_sort.h>

#include <algorithm>

#include "core/parallel.hpp"
#include "cpu/common/argsort_pipeline.hpp"
#include "peers/peers.hpp"

namespace uniq {
namespace {

struct TbbParallelSort {
  static void sort([[maybe_unused]] const Call& call, auto* begin, auto* end, auto less) {
#ifdef UNIQ_THREAD_SANITIZER
    std::sort(begin, end, less);  // It cannot see the synchronisation inside TBB.
#else
    core::with_threads(call, [&] { tbb::parallel_sort(begin, end, less); });
#endif
  }
};

}  // namespace

const core::Definition peers::tbb_parallel_sort{
    .name = "tbb_parallel_sort",
    .description = "Argsort with tbb::parallel_sort, compare neighbours, scan, scatter",
    .kernel = core::cpu_kernel<cpu::ArgsortPipeline<TbbParallelSort>::For>,
    .string_kernel = cpu::ArgsortPipeline<TbbParallelSort>::on_strings,
};

}  // namespace uniq

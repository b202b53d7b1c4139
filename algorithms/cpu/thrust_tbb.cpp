// thrust_sort's own pipeline, core/sort_pipeline.hpp, on Thrust's TBB system. It needs the CUDA
// toolkit's headers, but no GPU.
//
// O(n log n) time, and up to 32 bytes of scratch per element whatever the number of groups. Thrust
// sorts fewer than 128K keys on one thread. It needs many cores and many groups to pay.
#include "core/registry.hpp"

#ifdef UNIQ_HAVE_THRUST

#include <thrust/system/cpp/execution_policy.h>
#include <thrust/system/tbb/execution_policy.h>

#include "core/parallel.hpp"
#include "core/thrust_engine.hpp"

namespace uniq {
namespace {

#ifdef UNIQ_THREAD_SANITIZER
namespace thrust_system = thrust::cpp;  // It cannot see the synchronisation inside TBB.
#else
namespace thrust_system = thrust::tbb;
#endif

std::size_t run_on_tbb(const Call& call) {
  std::size_t groups = 0;
  core::with_threads(call, [&] {
    groups =
        core::run_on_thrust(call, [](auto& allocator) { return thrust_system::par(allocator); });
  });
  return groups;
}

}  // namespace
}  // namespace uniq

#endif

const uniq::core::Definition uniq::builtin::thrust_tbb{
    .name = "thrust_tbb",
    .description = "MindSpore's GPU pipeline on Thrust's TBB system, on all threads",
#ifdef UNIQ_HAVE_THRUST
    .kernel = uniq::run_on_tbb,
    .limits = core::pos32_limits,
#endif
};

// MindSpore's GPU pipeline (sort/sort_pipeline.hpp), as thrust_sort runs it, but on Thrust's TBB
// system. It needs the CUDA toolkit's headers, but no GPU. In a forked child that cannot use TBB,
// it runs on Thrust's serial system.
//
// The time is O(n log n), and scratch memory is up to 32 bytes per element whatever the number of
// groups. It can win only with many cores and many groups. It loses on small inputs, because Thrust
// sorts fewer than 128K keys on one thread.
#include "cpu/baselines/thrust_tbb.hpp"

#ifdef UNIQ_HAVE_THRUST

#include <thrust/system/cpp/execution_policy.h>
#include <thrust/system/tbb/execution_policy.h>

#include "runtime/fork.hpp"
#include "runtime/parallel.hpp"
#include "sort/thrust_engine.hpp"

namespace uniq::cpu {

std::size_t run_on_serial_thrust(const Call& call) {
  return detail::run_on_thrust(call, [](auto& allocator) { return thrust::cpp::par(allocator); });
}

namespace {

#ifdef UNIQ_THREAD_SANITIZER
// ThreadSanitizer cannot see the synchronisation inside TBB.
namespace thrust_system = thrust::cpp;
#else
namespace thrust_system = thrust::tbb;
#endif

std::size_t run_on_tbb(const Call& call) {
  if (!detail::tbb_is_safe()) return run_on_serial_thrust(call);
  std::size_t groups = 0;
  detail::with_threads(call, [&] {
    groups =
        detail::run_on_thrust(call, [](auto& allocator) { return thrust_system::par(allocator); });
  });
  return groups;
}

}  // namespace
}  // namespace uniq::cpu

#endif

namespace uniq::definitions {

extern const detail::Definition thrust_tbb{
    .name = "thrust_tbb",
    .description = "MindSpore's GPU pipeline on Thrust's TBB system, on all threads",
#ifdef UNIQ_HAVE_THRUST
    .kernel = cpu::run_on_tbb,
    .limits = detail::pos32_limits,
#endif
    .origin = Origin::baseline,
};

}  // namespace uniq::definitions

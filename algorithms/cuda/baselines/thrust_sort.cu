// MindSpore's GPU kernel: Thrust's stable sort by key, adjacent difference, scan and scatter. The
// steps are in sort/sort_pipeline.hpp, since thrust_tbb runs the same source on the CPU.
//
// It makes one pass over the keys for each of their bytes, whatever they hold, and takes up to 32
// bytes of scratch memory per element. It should do best when most keys are distinct and use their
// full width. Elsewhere it should lose to cub_sort_rle, which does the same with fewer passes.
#include "uniq/detail/kernel.hpp"

#ifdef UNIQ_HAVE_THRUST

#include "call/pos32.hpp"
#include "runtime/device.hpp"
#include "thrust.hpp"

namespace uniq::gpu {
namespace {

std::size_t thrust_kernel(const Call& call) {
  return detail::run_to_end(call, [&] { return run_thrust_on_device(call); });
}

}  // namespace
}  // namespace uniq::gpu

#endif

namespace uniq::definitions {

extern const detail::Definition thrust_sort{
    .name = "thrust_sort",
    .description = "MindSpore's pipeline: Thrust's sort, adjacent difference, scan, scatter",
    .device = Device::cuda,
#ifdef UNIQ_HAVE_THRUST
    .kernel = gpu::thrust_kernel,
    .limits = detail::pos32_limits,
#endif
    .origin = Origin::baseline,
};

}  // namespace uniq::definitions

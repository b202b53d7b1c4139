// MindSpore's GPU kernel: Thrust's stable sort by key, adjacent difference, scan and scatter. The
// steps are in core/sort_pipeline.hpp, since thrust_tbb runs the same source on the CPU.
//
// One pass over the keys for each of their bytes, whatever they hold, and up to 32 bytes of scratch
// per element. It is a baseline: cub_sort_rle does the same with fewer passes.
#include "core/registry.hpp"

#ifdef UNIQ_HAVE_THRUST

#include "core/device_runtime.hpp"
#include "thrust.hpp"

namespace uniq::gpu {
namespace {

std::size_t thrust_kernel(const Call& call) {
  return core::run_to_end(call, [&] { return run_thrust_on_device(call); });
}

}  // namespace
}  // namespace uniq::gpu

#endif

const uniq::core::Definition uniq::builtin::thrust_sort{
    .name = "thrust_sort",
    .description = "MindSpore's pipeline: Thrust's sort, adjacent difference, scan, scatter",
    .device = Device::cuda,
#ifdef UNIQ_HAVE_THRUST
    .kernel = gpu::thrust_kernel,
    .limits = core::pos32_limits,
#endif
};

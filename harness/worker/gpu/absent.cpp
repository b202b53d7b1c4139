// gpu.hpp for a build without the CUDA toolkit.
#include "uniq/errors.hpp"
#include "worker/gpu/gpu.hpp"

namespace uniqbench {

GpuProperties query_gpu() { return {uniq::gpu_info()}; }

Stopwatch make_cold_stopwatch(std::size_t /*flush_bytes*/) {
  throw uniq::Unavailable(uniq::gpu_info().reason);
}

std::size_t unique_in_graph(const uniq::Call& /*call*/) {
  throw uniq::Unavailable(uniq::gpu_info().reason);
}

}  // namespace uniqbench

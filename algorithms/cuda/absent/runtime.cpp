// Takes the place of all CUDA code in a build without the toolkit. The backends stay listed, so
// that a config which names them still runs, and says why they did not.
#include "core/device_runtime.hpp"
#include "core/layers.hpp"
#include "core/registry.hpp"
#include "uniq/detail/device.hpp"
#include "uniq/errors.hpp"

namespace uniq {

const GpuInfo& gpu_info() {
  static const GpuInfo info{.reason = core::left_out};
  return info;
}

void* core::device_allocate(std::size_t /*bytes*/) { throw Unavailable(gpu_info().reason); }

void core::device_free(void* /*data*/) {}

void core::device_copy(void* /*to*/, Memory /*to_memory*/, const void* /*from*/,
                       Memory /*from_memory*/, std::size_t /*bytes*/, Stream /*stream*/) {
  throw Unavailable(gpu_info().reason);
}

void core::device_queue_unique(const Call& /*call*/) { throw Unavailable(gpu_info().reason); }

// No call gets as far as these, since no CUDA backend is available.
void core::device_clear(void* /*data*/, std::size_t /*bytes*/, Stream /*stream*/) {}
void core::device_check_clean() {}
bool core::device_is_capturing(Stream /*stream*/) { return false; }
void core::device_synchronize(Stream /*stream*/) {}

std::size_t core::device_consecutive(const Call& /*call*/) { throw Unavailable(gpu_info().reason); }

std::size_t core::answer_device_rows(const Backend& /*backend*/, const Call& /*call*/) {
  throw Unavailable(gpu_info().reason);
}

#define UNIQ_CPU_BACKEND(name)
#define UNIQ_CUDA_BACKEND(name)                                                         \
  const core::Definition builtin::name{#name, "A CUDA backend, left out of this build", \
                                       Device::cuda};
#include "core/backends.def"

}  // namespace uniq

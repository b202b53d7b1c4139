// The CUDA runtime, for code that is built without CUDA's headers. device_cuda.cpp defines these
// functions and uniq::gpu_info(). In a build without the toolkit, device_without_cuda.cpp does.
#pragma once

#include <cstddef>

#include "uniq/detail/kernel.hpp"
#include "uniq/errors.hpp"

namespace uniq::detail {

inline constexpr const char* no_cuda_reason =
    "this build has no CUDA; install the toolkit and rebuild";

/// Null if the device is full.
void* device_allocate(std::size_t bytes);
/// Waits for the device before it frees the block, so it is safe to call while queued work still
/// uses the block.
void device_free(void* data);

/// Copies to, from or within the device. The copy is complete on return.
void device_copy(void* to, Memory to_memory, const void* from, Memory from_memory,
                 std::size_t bytes, Stream stream);

/// Queues a fill with zeros.
void device_clear(void* data, std::size_t bytes, Stream stream);

/// Throws if an earlier CUDA call left an error, which CUB would report as its own.
void device_check_clean();

/// Waits for the stream's work, and throws if any of it failed.
void device_synchronize(Stream stream);

/// Calls `queue_work()`, waits until the stream has run that work, and returns the number of groups
/// that `queue_work` gave.
template <class QueueWork>
std::size_t run_to_end(const Call& call, QueueWork queue_work) {
  device_check_clean();
  try {
    const std::size_t groups = queue_work();
    device_synchronize(call.stream);
    return groups;
  } catch (const DeviceError&) {
    throw;
  } catch (...) {
    // Queued kernels must not outlive the call: the workspace may serve another stream next.
    device_synchronize(call.stream);
    throw;
  }
}

/// Whether the stream's work goes into a CUDA graph.
bool device_is_capturing(Stream stream);

}  // namespace uniq::detail

// Runs the CUDA backends' own source on the host. It shows their logic under many interleavings,
// and nothing of weak memory, alignment, resource limits, speed or CUB itself.
//
// Work waits on its stream until something synchronises, so code that forgets to gets stale data.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>

namespace uniq::emulator {

struct Settings {
  /// The seed of the fibers' schedule. An odd seed starves one warp.
  std::uint64_t seed = 1;
  /// ThreadSanitizer needs real threads to see an access that should be atomic.
#ifdef UNIQ_THREAD_SANITIZER
  bool real_threads = true;
#else
  bool real_threads = false;
#endif
  std::size_t memory_bytes = std::size_t{1} << 30;
  // What CUDA says at start-up.
  cudaError_t start_status = cudaSuccess;
  int driver_version = CUDART_VERSION;
  bool memory_pools = true;
  int architecture = 80;
};

Settings& settings();

/// The device memory that has not been freed.
std::size_t allocated_bytes();

/// Whether the range lies within one device allocation.
bool on_device(const void* data, std::size_t bytes);

/// Queues work, or records it if the stream is being captured.
void submit(cudaStream_t stream, const std::function<void()>& work);

/// As after an illegal access on a card: every later CUDA call fails.
void lose_context();

/// Whatever acts as the device holds one of these. Under AddressSanitizer, touching device memory
/// without one is an error.
class DeviceAccess {
 public:
  DeviceAccess();
  DeviceAccess(const DeviceAccess&) = delete;
  DeviceAccess& operator=(const DeviceAccess&) = delete;
  ~DeviceAccess();

 private:
  std::scoped_lock<std::recursive_mutex> lock_;
};

}  // namespace uniq::emulator

// Runs the CUDA backends' own source on the host. It shows their logic under many interleavings,
// and nothing of weak memory, alignment, resource limits, speed or CUB itself.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <mutex>

namespace uniq::emulator {

struct Settings {
  /// Of the fibers' schedule. An odd seed starves one warp.
  std::uint64_t seed = 1;
  /// ThreadSanitizer needs real threads to see an access that should be atomic.
#ifdef UNIQ_THREAD_SANITIZER
  bool real_threads = true;
#else
  bool real_threads = false;
#endif
  std::size_t memory_bytes = std::numeric_limits<std::size_t>::max();
};

Settings& settings();

/// The device memory that has not been freed.
std::size_t allocated_bytes();

/// Held by whatever acts as the device. Under AddressSanitizer, touching device memory without one
/// is an error.
class DeviceAccess {
 public:
  DeviceAccess();
  DeviceAccess(const DeviceAccess&) = delete;
  DeviceAccess& operator=(const DeviceAccess&) = delete;
  ~DeviceAccess();

  /// Whether the range lies within one device allocation.
  bool holds(const void* data, std::size_t bytes) const;

 private:
  std::unique_lock<std::mutex> lock_;
};

}  // namespace uniq::emulator

// Apart from emulator.hpp, whose CUDA types would clash with those that Thrust includes.
#pragma once

#include <mutex>

namespace uniq::emulator {

/// Held by whatever acts as the device. Under AddressSanitizer, touching device memory without one
/// is an error.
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

// Takes the place of cuda/device/thrust.hpp: Thrust's serial system, acting as the device.
#pragma once

#include <thrust/system/cpp/execution_policy.h>

#include "core/device_runtime.hpp"
#include "core/thrust_engine.hpp"
#include "device_access.hpp"

namespace uniq::gpu {

inline std::size_t run_thrust_on_device(const Call& call) {
  core::device_synchronize(call.stream);  // It runs at once, so the stream's earlier work must.
  const emulator::DeviceAccess access;
  return core::run_on_thrust(call, [](auto& allocator) { return thrust::cpp::par(allocator); });
}

}  // namespace uniq::gpu

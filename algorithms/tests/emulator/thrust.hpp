// Takes the place of cuda/device/thrust.hpp: Thrust's serial system, acting as the device.
#pragma once

#include "cpu/baselines/thrust_tbb.hpp"
#include "emulator.hpp"
#include "runtime/device.hpp"

namespace uniq::gpu {

inline std::size_t run_thrust_on_device(const Call& call) {
  // The serial system runs at once, so the stream's earlier work must have run before it.
  detail::device_synchronize(call.stream);
  const emulator::DeviceAccess access;
  return cpu::run_on_serial_thrust(call);
}

}  // namespace uniq::gpu

// Thrust on the device. The tests put tests/emulator/thrust.hpp in this file's place.
#pragma once

#include <thrust/system/cuda/execution_policy.h>
#include <thrust/system_error.h>

#include "runtime/cuda_check.hpp"
#include "sort/thrust_engine.hpp"
#include "uniq/errors.hpp"

namespace uniq::gpu {

inline std::size_t run_thrust_on_device(const Call& call) {
  try {
    // Plain `par` would wait for the stream after every step.
    return detail::run_on_thrust(call, [&](auto& allocator) {
      return thrust::cuda::par_nosync(allocator).on(native(call.stream));
    });
  } catch (const thrust::system_error& error) {
    throw DeviceError(error.what());
  }
}

}  // namespace uniq::gpu

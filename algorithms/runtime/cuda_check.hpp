#pragma once

#include <cuda_runtime.h>

#include "uniq/memory.hpp"

namespace uniq::gpu {

/// Throws DeviceError or OutOfMemory unless `status` is success. `what` names the step that failed.
void check(cudaError_t status, const char* what);

inline cudaStream_t native(Stream stream) { return static_cast<cudaStream_t>(stream.handle); }

}  // namespace uniq::gpu

// The thin layer over the CUDA runtime. One of three files defines it, with uniq::gpu_info():
// cuda/device/runtime.cpp, cuda/absent/runtime.cpp without the toolkit, or the tests' emulator.
#pragma once

#include <cstddef>

#include "uniq/memory.hpp"

namespace uniq::core {

/// Null if the device is full.
void* device_allocate(std::size_t bytes);
void device_free(void* data);

/// At least one side is on the device. Complete on return.
void device_copy(void* to, Memory to_memory, const void* from, Memory from_memory,
                 std::size_t bytes, Stream stream);

/// Throws if an earlier CUDA call left an error, which CUB would report as its own.
void device_check_clean();

/// Waits for the stream's work, and throws if any of it failed.
void device_synchronize(Stream stream);

}  // namespace uniq::core

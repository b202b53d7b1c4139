// All of the harness's own use of the CUDA runtime. cuda.cpp defines it, or absent.cpp in a build
// without the toolkit.
#pragma once

#include <cstddef>
#include <functional>

#include "model/gpu.hpp"
#include "uniq/detail/kernel.hpp"

namespace uniqbench {

GpuProperties query_gpu();

/// Makes one call, and returns the seconds that it took.
using Stopwatch = std::function<double(const std::function<void()>& call)>;

/// Times by events on the default stream. Before each call it overwrites `flush_bytes` of device
/// memory, untimed, so that the L2 cache is cold.
Stopwatch make_cold_stopwatch(std::size_t flush_bytes);

/// uniq::unique_async as a kernel for `verify`. It captures the call in a CUDA graph while the
/// input is zeros, and launches that graph on the real keys.
std::size_t unique_in_graph(const uniq::Call& call);

}  // namespace uniqbench

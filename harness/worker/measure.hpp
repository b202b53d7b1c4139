// Measures the time and the memory that a call takes in this process.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "model/heap.hpp"
#include "worker/gpu/gpu.hpp"

namespace uniqbench {

/// After one call as a warm-up, repeats `call` for at least `seconds` in Google Benchmark's loop,
/// and returns the mean time of one: by the stopwatch if there is one, and otherwise by the wall
/// clock.
double time_call_ns(const std::function<void()>& call, double seconds, const Stopwatch& stopwatch);

/// The wall-clock time of one call.
double wall_ns(const std::function<void()>& call);

/// After one rotation as a warm-up, times each call of whole rotations for at least `seconds`. The
/// clock's own cost, about 25 ns, is included in each time.
std::vector<double> time_each_call_ns(const std::function<void()>& call, std::size_t rotation,
                                      double seconds, Heap heap);

/// How far one call raises the resident set, less the code that it pages in. It is exact for
/// memory that the call leaves allocated.
std::uint64_t peak_bytes_of(const std::function<void()>& call);

}  // namespace uniqbench

// Measures the time and the memory that a call takes in this process.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

#include "model/heap.hpp"
#include "worker/gpu/gpu.hpp"

namespace uniqbench {

struct TimedCall {
  std::function<void()> call{};
  Stopwatch stopwatch{};  ///< If set, it makes and times each call, in place of the wall clock.
  bool follows_a_call = false;  ///< Whether an earlier call has used the same memory.
  /// Runs, untimed, after a warm-up of one call that is so long that one more will fill the time.
  std::function<void()> after_long_warm_up{};
};

/// Times one kind of call. It remembers the last time, to plan the length of the next loop.
class CallTimer {
 public:
  /// After a warm-up, repeats the call for at least `seconds` in Google Benchmark's loop, and
  /// returns the mean time of one. A long call needs no warm-up if it follows an earlier call and
  /// has no page faults.
  double time_ns(const TimedCall& timed, double seconds);

 private:
  double call_seconds_ = std::numeric_limits<double>::infinity();
};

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

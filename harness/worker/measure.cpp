#include "worker/measure.hpp"

#include <benchmark/benchmark.h>
#include <sys/prctl.h>

#include <algorithm>
#include <chrono>
#include <exception>
#include <fstream>
#include <stdexcept>
#include <vector>

#include "os/system.hpp"
#include "worker/free_memory.hpp"

namespace uniqbench {
namespace {

/// Prints nothing, so Debian's warning that its own library is a debug build stays hidden too.
struct SilentReporter : benchmark::BenchmarkReporter {
  double seconds_per_call = 0;

  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type == Run::RT_Iteration && run.iterations > 0) {
        seconds_per_call = run.real_accumulated_time / static_cast<double>(run.iterations);
      }
    }
  }
};

std::int64_t own_bytes(const char* field) {
  return static_cast<std::int64_t>(proc_bytes("/proc/self/status", field));
}

/// Reads smaps_rollup, because the counters in /proc/self/status, and so the high-water mark, can
/// lag by some hundred KiB.
std::int64_t exact_private_bytes() {
  return static_cast<std::int64_t>(proc_bytes("/proc/self/smaps_rollup", "Anonymous"));
}

/// The private memory before a call. It also resets the high-water mark. Huge pages are off during
/// the reading: otherwise the reading's own buffer could fault one in, which the call could then
/// use without being charged.
std::int64_t bytes_at_rest() {
  const bool were_off = prctl(PR_GET_THP_DISABLE, 0UL, 0UL, 0UL, 0UL) > 0;
  prctl(PR_SET_THP_DISABLE, 1UL, 0UL, 0UL, 0UL);
  release_free_memory();  // Free pages would hide what the call takes.
  std::ofstream("/proc/self/clear_refs") << "5";
  const std::int64_t bytes = exact_private_bytes();
  prctl(PR_SET_THP_DISABLE, were_off ? 1UL : 0UL, 0UL, 0UL, 0UL);
  return bytes;
}

}  // namespace

double time_call_ns(const std::function<void()>& call, double seconds, const Stopwatch& stopwatch) {
  // The warm-up is needed because a checked call writes to shared memory, and leaves the timed
  // call's output pages untouched. A virtual machine may have to fetch those pages from its host,
  // which can take longer than the call.
  call();
  std::exception_ptr failure;
  const auto loop = [&](benchmark::State& state) {
    try {
      for ([[maybe_unused]] const auto iteration : state) {
        if (stopwatch) {
          state.SetIterationTime(stopwatch(call));
        } else {
          call();
        }
      }
    } catch (...) {
      failure = std::current_exception();
      state.SkipWithError("the call threw");
    }
  };
  auto* registered = benchmark::RegisterBenchmark("call", loop)->MinTime(seconds);
  if (stopwatch) {
    registered->UseManualTime();
  } else {
    registered->UseRealTime();
  }
  SilentReporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter, "call");
  benchmark::ClearRegisteredBenchmarks();
  if (failure) std::rethrow_exception(failure);
  if (reporter.seconds_per_call <= 0) throw std::runtime_error("Google Benchmark gave no time");
  return reporter.seconds_per_call * 1e9;
}

double wall_ns(const std::function<void()>& call) {
  using Clock = std::chrono::steady_clock;
  const auto start = Clock::now();
  call();
  return std::chrono::duration<double, std::nano>(Clock::now() - start).count();
}

std::vector<double> time_each_call_ns(const std::function<void()>& call, std::size_t rotation,
                                      double seconds, Heap heap) {
  for (std::size_t i = 0; i < rotation; ++i) call();
  std::vector<double> times;
  for (double total = 0; total < seconds * 1e9 || times.size() % rotation != 0;) {
    if (heap == Heap::cold) release_free_memory();
    total += times.emplace_back(wall_ns(call));
  }
  return times;
}

std::uint64_t peak_bytes_of(const std::function<void()>& call) {
  const std::int64_t before = bytes_at_rest();
  call();
  const std::int64_t not_private = own_bytes("RssFile") + own_bytes("RssShmem");
  return std::max({before, exact_private_bytes(), own_bytes("VmHWM") - not_private}) - before;
}

}  // namespace uniqbench

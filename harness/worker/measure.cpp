#include "worker/measure.hpp"

#include <benchmark/benchmark.h>
#include <sys/prctl.h>
#include <sys/resource.h>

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

/// A call that is this long gains too little from warm caches to be worth making twice.
constexpr double long_call_seconds = 0.02;
/// Short calls need about 5 ms to bring their inputs into the cache and their threads up to speed.
constexpr double warm_up_share = 1.0 / 3;
/// A loop is planned this much longer than needed, so that a second one seldom has to follow.
constexpr double margin = 1.03;

/// Prints nothing, so Debian's warning that its own library is a debug build stays hidden too.
struct SilentReporter : benchmark::BenchmarkReporter {
  double seconds = 0;

  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type == Run::RT_Iteration) seconds = run.real_accumulated_time;
    }
  }
};

long page_faults() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_minflt + usage.ru_majflt;
}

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

/// The seconds that `calls` calls take in Google Benchmark's loop.
double time_loop(const std::function<void()>& call, std::size_t calls, const Stopwatch& stopwatch) {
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
  auto* registered = benchmark::RegisterBenchmark("call", loop)
                         ->Iterations(static_cast<benchmark::IterationCount>(calls));
  if (stopwatch) {
    registered->UseManualTime();
  } else {
    registered->UseRealTime();
  }
  SilentReporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter, ".");
  benchmark::ClearRegisteredBenchmarks();
  if (failure) std::rethrow_exception(failure);
  if (reporter.seconds <= 0) throw std::runtime_error("Google Benchmark gave no time");
  return reporter.seconds;
}

}  // namespace

// Left to choose the number of calls, Google Benchmark would take over twice as long as was asked.
double CallTimer::time_ns(const TimedCall& timed, double seconds) {
  // A page fault shows that the heap is still growing, or that the call takes pages which another
  // process has used since. A virtual machine may have to fetch those from its host, at
  // milliseconds each.
  bool faulted = false;
  const auto watched_call = [&] {
    const auto earlier = page_faults();
    timed.call();
    faulted = page_faults() != earlier;
  };
  const double first = time_loop(watched_call, 1, timed.stopwatch);
  const bool is_long = first >= std::max(seconds, long_call_seconds);
  if (is_long && timed.follows_a_call && !faulted) return first * 1e9;
  if (is_long && timed.after_long_warm_up) timed.after_long_warm_up();

  call_seconds_ = std::min(first, call_seconds_);
  const double warm_up = warm_up_share * seconds;
  for (double spent = first; spent + std::max(call_seconds_, warm_up / 4) < warm_up;) {
    const auto batch = static_cast<std::size_t>((warm_up - spent) / call_seconds_);
    const double taken = time_loop(timed.call, batch, timed.stopwatch);
    call_seconds_ = taken / static_cast<double>(batch);
    spent += taken;
  }

  std::size_t calls = 0;
  for (double total = 0; calls == 0 || total < seconds;) {
    const auto batch = static_cast<std::size_t>(margin * (seconds - total) / call_seconds_) + 1;
    total += time_loop(timed.call, batch, timed.stopwatch);
    calls += batch;
    call_seconds_ = total / static_cast<double>(calls);
  }
  return call_seconds_ * 1e9;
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

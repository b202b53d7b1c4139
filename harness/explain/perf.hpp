// Runs Linux's `perf` on workers that are already running.
#pragma once

#include <sys/types.h>

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "os/programs.hpp"

namespace uniqbench {

/// The message is a clause that says why `perf` gave nothing.
class PerfFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// `perf`, attached to some processes. Each function throws PerfFailure.
class AttachedPerf {
 public:
  /// Returns when `perf` has begun to measure. `words` must make it write to standard output.
  AttachedPerf(std::vector<std::string> words, const std::vector<pid_t>& processes);

  /// Ends the measurement, and returns what `perf` wrote.
  const Capture& stop();

 private:
  [[noreturn]] void report_failure();

  Capture out_;
  Capture error_;
  Descriptor control_;
  std::optional<Child> perf_;
};

/// The CPU time between two samples.
inline constexpr int sample_period_ns = 333'333;

// The words for an AttachedPerf.
std::vector<std::string> sampling_words();
std::vector<std::string> counting_words();

/// The samples that an AttachedPerf recorded, in the text that `read_samples` takes.
std::string samples_text(const Capture& recording);

}  // namespace uniqbench

// The verdicts of `compare`, for two runs that were measured at different times. A cell's interval
// spans the quartiles of its rounds, widened by the noise between the runs. It has no confidence
// level.
#pragma once

#include <cstdint>

#include "analysis/comparison.hpp"
#include "store/stored_run.hpp"

namespace uniqbench {

/// A stored peak is a single reading, which one huge page on either side can move.
inline constexpr Thresholds unpaired_thresholds{.time = 0.25,
                                                .memory_bytes = std::uint64_t{4} << 20};

struct UnpairedOptions {
  double margin = 0.10;  ///< For noise that moves a backend and not the floor.
  bool across_machines = false;
  bool allow_missing = false;
};

/// Fills in `comparison`. The caller sets its `thresholds` and `strict` beforehand.
void compare_runs(const StoredRun& baseline, const StoredRun& candidate,
                  const UnpairedOptions& options, Comparison& comparison);

}  // namespace uniqbench

// Rough forecasts for --dry-run and the progress bar. Nothing that is stored depends on them.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "config/plan.hpp"
#include "engine/capabilities.hpp"
#include "engine/worker.hpp"

namespace uniqbench {

/// The backends that will run in a scenario. If there are none, its keys need not be loaded.
std::vector<std::string> runnable_backends(const Plan& plan, const Capabilities& capabilities,
                                           const Scenario& scenario);

/// The peak memory of a scenario: what the parent holds, and one worker's input and outputs. The
/// backend's scratch memory is not known yet, and comes on top.
std::uint64_t memory_needed(const Scenario& scenario);

class TimeEstimate {
 public:
  /// Until `calibrate` is called, it assumes that every backend has a typical speed.
  TimeEstimate(const Plan& plan, const Capabilities& capabilities)
      : plan_(plan), capabilities_(capabilities) {}

  /// Times each backend on two small inputs, which takes about a second in all.
  void calibrate(const StartWorker& start_worker);

  double seconds(const Scenario& scenario) const;

 private:
  /// Nanoseconds per key on an input that fits the cache, with few groups and with all keys
  /// distinct.
  struct Speed {
    double few = 20;
    double many = 80;
  };

  const Plan& plan_;
  const Capabilities& capabilities_;
  std::map<std::string, Speed> speeds_;
};

/// What a dry run tells of a plan.
struct Forecast {
  std::size_t runnable_cells = 0;
  double seconds = 0;
  std::set<std::string> skips;  ///< Each different reason for which cells will be skipped.
};

Forecast forecast_of(const Plan& plan, const Capabilities& capabilities,
                     const StartWorker& start_worker);

}  // namespace uniqbench

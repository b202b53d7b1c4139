// Rough forecasts for --dry-run and the progress bar. Nothing that is stored depends on them.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "config/plan.hpp"
#include "measure/abilities.hpp"

namespace uniqbench {

/// The backends that will run for a step, and so whether its keys are needed.
std::vector<std::string> runnable_backends(const Plan& plan, const Abilities& abilities,
                                           const Step& step);

/// What the parent holds at its peak, with one worker's input and outputs but not its scratch.
std::uint64_t memory_needed(const Step& step);

class TimeEstimate {
 public:
  /// It assumes a typical backend.
  TimeEstimate(const Plan& plan, const Abilities& abilities) : plan_(plan), abilities_(abilities) {}

  /// Times each backend on two small inputs instead, which takes about a second in all.
  void calibrate();

  double seconds(const Step& step) const;

 private:
  /// Nanoseconds per key, with few groups and with all keys distinct, in the cache.
  struct Speed {
    double few = 20;
    double many = 80;
  };

  const Plan& plan_;
  const Abilities& abilities_;
  std::map<std::string, Speed> speeds_;
};

}  // namespace uniqbench

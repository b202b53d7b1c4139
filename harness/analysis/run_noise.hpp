// Estimates the noise between two stored runs. A cell's own rounds cannot show it, because a
// machine can be slow during all of them. The floor can: it is timed in every round of both runs
// and runs no backend's code, so any change in its time comes from the machine.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/sign_test.hpp"
#include "store/cell.hpp"

namespace uniqbench {

/// The logarithm of the later times over the earlier ones. The estimate compares their medians, and
/// each end compares one side's lower quartile with the other side's upper one.
Interval log_ratio_of(const std::vector<double>& before, const std::vector<double>& after);

class RunNoise {
 public:
  RunNoise(const std::vector<Cell>& baseline, const std::vector<Cell>& candidate);

  /// How far the machine alone may have moved this cell's time, as a logarithm. Empty if its
  /// scenario lacks a floor in either run.
  std::optional<double> of(const Cell& cell) const;

  /// The noise that is assumed for every cell, whatever its own floor did.
  double shared() const { return shared_; }

 private:
  std::map<std::string, double> by_scenario_;
  double shared_ = 0;
};

}  // namespace uniqbench

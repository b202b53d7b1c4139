// The statistics of `ab`, which times two builds in turns: the verdicts from those paired samples,
// and how many more rounds each cell needs.
#pragma once

#include <cstddef>
#include <vector>

#include "analysis/comparison.hpp"

namespace uniqbench {

/// The chance that any interval of a whole comparison misses its true value, after any round.
inline constexpr double false_alarm_rate = 0.01;

class PairedTest {
 public:
  /// The false alarm rate is divided evenly over the time and the memory of `cells` cells
  /// (Bonferroni).
  PairedTest(std::size_t cells, const Thresholds& thresholds);

  std::size_t least_rounds() const { return least_samples(alpha_, rule); }
  /// The rounds that a cell gets even after a soft time budget is spent: `least_rounds`, or more if
  /// it looks like a regression. With only `least_rounds`, one outlier leaves even a tenfold
  /// slowdown unproved.
  std::size_t rounds_owed(const Change& time, const Change& memory) const;

  // Both take each side's samples, one for each round.
  Change time(const std::vector<double>& baseline, const std::vector<double>& candidate) const;
  Change memory(const std::vector<double>& baseline, const std::vector<double>& candidate) const;

 private:
  static constexpr StoppingRule rule = StoppingRule::sequential;

  double alpha_;
  Thresholds thresholds_;
};

/// How many rounds a cell gets in the next pass over all cells: 0 once it is settled, and several
/// while it looks like a regression that is not yet proved.
std::size_t rounds_wanted(const Change& time, const Change& memory);

}  // namespace uniqbench

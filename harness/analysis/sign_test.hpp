// Confidence intervals for a median, by the sign test. Each sample lies above the true median with
// probability 1/2, whatever the shape of the noise. The interval therefore runs from the r-th
// smallest sample to the r-th largest, where the rank r depends on the error rate and the stopping
// rule.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace uniqbench {

struct Interval {
  double estimate = 0;
  double low = 0;
  double high = 0;
};

/// An interval with infinite ends.
Interval unbounded(double estimate);

enum class StoppingRule : std::uint8_t {
  fixed,       ///< The number of samples was fixed beforehand.
  sequential,  ///< Sampling may stop after any sample, so the interval must be wider.
};

/// A bound on the chance that the interval of that rank misses the true median.
double miss_chance(std::size_t samples, std::size_t rank, StoppingRule rule);

/// The highest rank whose chance to miss is at most `alpha`, or 0 if the samples are too few.
std::size_t bounding_rank(std::size_t samples, double alpha, StoppingRule rule);

/// The fewest samples that give a bounded interval.
std::size_t least_samples(double alpha, StoppingRule rule);

/// The interval is unbounded if the samples are too few. There must be at least one sample.
Interval median_interval(std::vector<double> samples, double alpha, StoppingRule rule);

}  // namespace uniqbench

// Quantiles and medians of samples.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace uniqbench {

/// Interpolates between neighbours, as NumPy's default does. There must be a sample.
inline double quantile(std::vector<double> samples, double share) {
  std::ranges::sort(samples);
  const double position = share * static_cast<double>(samples.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  const std::size_t above = std::min(below + 1, samples.size() - 1);
  return samples[below] +
         (position - static_cast<double>(below)) * (samples[above] - samples[below]);
}

inline double median(const std::vector<double>& samples) { return quantile(samples, 0.5); }

}  // namespace uniqbench

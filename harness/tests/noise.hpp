// Simulated noise for the tests of the statistics.
#pragma once

#include <cmath>
#include <numbers>

#include "workload/generated/random.hpp"

namespace uniqbench {

/// Standard normal, and the same with any C++ library.
inline double normal(Random& random) {
  const double radius = std::sqrt(-2 * std::log1p(-random.unit()));
  return radius * std::cos(2 * std::numbers::pi * random.unit());
}

}  // namespace uniqbench

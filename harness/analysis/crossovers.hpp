// Finds the sizes and distinct counts at which the best backend changes.
#pragma once

#include <vector>

#include "analysis/recommendation.hpp"

namespace uniqbench {

/// Looks along the size, at a fixed duplicate ratio or distinct count, and along the distinct count
/// at a fixed size. The leading backend stays the leader while it ties, so noise does not make a
/// crossover.
std::vector<Crossover> find_crossovers(const std::vector<Decision>& decisions);

}  // namespace uniqbench

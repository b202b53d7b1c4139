// Profiles both sides of a cell that `ab` found slower or larger.
#pragma once

#include "analysis/comparison.hpp"
#include "engine/sides.hpp"

namespace uniqbench {

/// It starts new workers, and takes a few seconds. A failure cannot change the verdict, so it is
/// not thrown, but told in `Explanation::missing`.
Explanation explain(const PairedPlan& paired, const ComparedCell& cell);

}  // namespace uniqbench

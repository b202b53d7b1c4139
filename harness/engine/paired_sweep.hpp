// The measuring of `ab`. Every cell first gets a few rounds on both sides, and the rest of the time
// goes to the cells whose verdict is still open.
#pragma once

#include <vector>

#include "analysis/comparison.hpp"
#include "engine/pairs.hpp"

namespace uniqbench {

struct Budget {
  double seconds = 60;
  /// A budget that is not hard is overrun where a cell needs more rounds to get any verdict, or to
  /// confirm a suspected change. See PairedTest::rounds_owed.
  bool is_hard = false;
};

/// Fills in the cells and the problems of `comparison`, by its thresholds. `on_progress` receives
/// the share of the budget that is spent.
void run_paired_sweep(const Plan& plan, const Sides<Capabilities>& capabilities,
                      const Budget& budget, const StartWorker& start_worker,
                      const OnProgress& on_progress, Comparison& comparison);

}  // namespace uniqbench

// The flags that say how two sides are measured and judged. `regress` passes them on to `ab`.
#pragma once

#include "cli/comparison_output.hpp"
#include "engine/paired_sweep.hpp"
#include "engine/plan_checks.hpp"

namespace uniqbench {

struct PairingFlags {
  PlanSelection selection;  ///< Its config is left to the command.
  Budget budget;
  bool explain = false;
  bool dry_run = false;
  ComparisonFlags comparison;

  Flags declare();
};

}  // namespace uniqbench

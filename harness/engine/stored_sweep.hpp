// Measures a plan into a run's folder. Each scenario is stored as soon as it is done, so a run that
// is interrupted can be resumed.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "config/plan.hpp"
#include "config/shard.hpp"
#include "engine/capabilities.hpp"
#include "engine/worker.hpp"
#include "store/run_folder.hpp"

namespace uniqbench {

/// A manifest that describes this machine, this build, the plan, its inputs and its backends.
Manifest manifest_of(const Plan& plan, const Capabilities& capabilities);

ShardRecord shard_record(Shard shard, const Plan& whole);

/// The plan with only the scenarios that fall to the shard.
Plan part_of(const Plan& whole, const ShardRecord& shard);

/// A rough time for each scenario, for a progress bar. It is 0 for a scenario that the folder
/// already has.
std::vector<double> expected_seconds(const Plan& plan, const Capabilities& capabilities,
                                     const StartWorker& start_worker, const RunFolder& folder);

struct SweepCallbacks {
  /// Receives the index of the scenario that begins.
  std::function<void(std::size_t)> on_scenario;
  /// Receives the share of the current scenario that is done.
  OnProgress on_progress;
  /// Gives the command that shows a finding again. It is stored with the cell.
  std::function<std::string(const Cell&)> repeat_command;
};

/// Measures each scenario that the folder lacks.
void run_sweep(const Plan& plan, const Capabilities& capabilities, const StartWorker& start_worker,
               const SweepCallbacks& callbacks, RunFolder& folder);

}  // namespace uniqbench

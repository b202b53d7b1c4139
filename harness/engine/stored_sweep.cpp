#include "engine/stored_sweep.hpp"

#include <algorithm>

#include "engine/estimate.hpp"
#include "engine/sweep.hpp"
#include "keyfiles/unpack.hpp"
#include "store/environment.hpp"
#include "workload/generated/generate.hpp"
#include "workload/load.hpp"
#include "workload/streams.hpp"

namespace uniqbench {
namespace {

/// Calibrating the estimate takes about a second, so it is done only if a scenario takes this long.
constexpr double worth_calibrating_seconds = 30;

}  // namespace

Manifest manifest_of(const Plan& plan, const Capabilities& capabilities) {
  Manifest manifest = new_manifest(capabilities.gpu);
  manifest.config = plan.config;
  manifest.backends = plan.backends;
  manifest.scenarios = plan.scenarios.size();
  manifest.generator_version = generator_version;
  manifest.peer_versions = capabilities.peer_versions(plan.backends);
  manifest.origins = capabilities.origins(plan.backends);
  std::ranges::copy_if(plan.backends, std::back_inserter(manifest.in_python),
                       [&](const std::string& name) {
                         const Capabilities::Entry& entry = capabilities.find(name);
                         return entry.in_python && entry.unavailable.empty();
                       });
  for (const std::string& name : plan.backends) {
    const Capabilities::Entry& entry = capabilities.find(name);
    if (entry.is_own() && manifest.own_commit.id.empty()) {
      manifest.own_commit = commit_around(entry.own_file);
    }
  }
  for (const Scenario& scenario : plan.scenarios) {
    const std::string id = workload_id(scenario.workload);
    if (manifest.input_hashes.contains(id)) continue;
    if (const auto* file = std::get_if<KeyFile>(&scenario.workload)) {
      for (const fs::path& path : file->paths) {
        manifest.input_hashes[id] += file_hash(open_plain(path).path);
      }
    }
    if (const auto* stream = std::get_if<RealStream>(&scenario.workload);
        stream != nullptr && !why_missing(*stream)) {
      manifest.input_hashes[id] = file_hash(stream_path(*stream));
    }
  }
  return manifest;
}

ShardRecord shard_record(Shard shard, const Plan& whole) {
  return {shard.index, shard.count, whole.scenarios.size(), positions_of(shard, whole)};
}

Plan part_of(const Plan& whole, const ShardRecord& shard) {
  Plan part = whole;
  part.scenarios.clear();
  for (const std::size_t place : shard.positions) part.scenarios.push_back(whole.scenarios[place]);
  return part;
}

std::vector<double> expected_seconds(const Plan& plan, const Capabilities& capabilities,
                                     const StartWorker& start_worker, const RunFolder& folder) {
  TimeEstimate estimate(plan, capabilities);
  const auto is_long = [&](const Scenario& scenario) {
    return estimate.seconds(scenario) > worth_calibrating_seconds;
  };
  if (std::ranges::any_of(plan.scenarios, is_long)) estimate.calibrate(start_worker);
  std::vector<double> expected;
  expected.reserve(plan.scenarios.size());
  for (const Scenario& scenario : plan.scenarios) {
    expected.push_back(folder.had(scenario.id()) ? 0 : estimate.seconds(scenario));
  }
  return expected;
}

void run_sweep(const Plan& plan, const Capabilities& capabilities, const StartWorker& start_worker,
               const SweepCallbacks& callbacks, RunFolder& folder) {
  Sweep sweep(plan, capabilities, start_worker);
  for (std::size_t i = 0; i < plan.scenarios.size(); ++i) {
    const Scenario& scenario = plan.scenarios[i];
    if (folder.had(scenario.id())) continue;
    callbacks.on_scenario(i);
    std::vector<Cell> cells = sweep.measure(scenario, callbacks.on_progress);
    for (Cell& cell : cells) {
      if (is_finding(cell.outcome.status)) cell.repeat = callbacks.repeat_command(cell);
    }
    capabilities.require_same_files();
    folder.append(cells);
  }
}

}  // namespace uniqbench

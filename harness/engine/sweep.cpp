#include "engine/sweep.hpp"

#include "engine/estimate.hpp"
#include "engine/workload_record.hpp"
#include "model/quantile.hpp"
#include "workload/load.hpp"

namespace uniqbench {

std::vector<Cell> Sweep::measure(const Scenario& scenario, const OnProgress& on_progress) {
  if (runnable_backends(plan_, capabilities_, scenario).empty()) {
    return skipped(scenario, why_not_loadable(scenario.workload));
  }
  try {
    load_keys(scenario.workload);
  } catch (const CellFailure& failure) {
    return skipped(scenario, failure);
  }
  AnswerChecker checker(keys_, scenario.settings);
  const Measurements measured = rounds_.run(scenario, checker, on_progress);

  const WorkloadRecord record = record_of(scenario.workload, keys_, checker);
  std::vector<Cell> cells;
  for (std::size_t i = 0; i < plan_.backends.size(); ++i) {
    cells.push_back({plan_.backends[i], record, scenario.settings, measured.backends[i]});
    if (measured.floor.status == Status::ok) {
      cells.back().floor_ns = median(measured.floor.samples_ns);
      cells.back().floor_samples_ns = measured.floor.samples_ns;
    }
    cells.back().bandwidth_share = bandwidth_share(cells.back(), checker);
  }
  return cells;
}

/// The scenarios on one workload follow each other in a plan, so its keys are loaded only once.
void Sweep::load_keys(const Workload& workload) {
  const std::string id = workload_id(workload);
  if (id == keys_id_) return;
  keys_id_.clear();
  keys_ = {};  // Frees the old keys before the new ones take their memory.
  keys_ = load(workload, plan_.seed);
  keys_id_ = id;
}

std::vector<Cell> Sweep::skipped(const Scenario& scenario,
                                 const std::optional<CellFailure>& of_workload) const {
  std::vector<Cell> cells;
  for (const std::string& backend : plan_.backends) {
    const auto failure =
        of_workload ? of_workload : why_not_runnable(capabilities_, backend, scenario);
    if (failure) {
      cells.push_back(
          {backend, record_of(scenario.workload), scenario.settings, Outcome::of(*failure)});
    }
  }
  return cells;
}

std::optional<double> Sweep::bandwidth_share(const Cell& cell, const AnswerChecker& checker) const {
  if (cell.outcome.status != Status::ok || cell.settings.residency != uniq::Memory::device ||
      capabilities_.find(cell.backend).device != uniq::Device::cuda ||
      capabilities_.gpu.bytes_per_second <= 0) {
    return std::nullopt;
  }
  return checker.mean_bytes() * 1e9 / median(cell.outcome.samples_ns) /
         capabilities_.gpu.bytes_per_second;
}

}  // namespace uniqbench

// Turns the scenarios of a plan into cells: it loads each scenario's keys, and measures every
// backend on them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/rounds.hpp"
#include "store/cell.hpp"

namespace uniqbench {

class Sweep {
 public:
  Sweep(const Plan& plan, const Capabilities& capabilities, StartWorker start_worker)
      : plan_(plan),
        capabilities_(capabilities),
        rounds_(plan, capabilities, std::move(start_worker)) {}

  /// Returns a cell for each backend of the plan. One that cannot run has the reason in its
  /// outcome.
  std::vector<Cell> measure(const Scenario& scenario, const OnProgress& on_progress);

 private:
  void load_keys(const Workload& workload);
  std::vector<Cell> skipped(const Scenario& scenario,
                            const std::optional<CellFailure>& of_workload) const;
  std::optional<double> bandwidth_share(const Cell& cell, const AnswerChecker& checker) const;

  const Plan& plan_;
  const Capabilities& capabilities_;
  Rounds rounds_;
  Inputs keys_;
  std::string keys_id_;
};

}  // namespace uniqbench

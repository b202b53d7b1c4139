#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "common/outcome.hpp"
#include "config/plan.hpp"
#include "measure/judge.hpp"
#include "measure/worker.hpp"

namespace uniqbench {

struct Measurements {
  std::vector<Outcome> backends;  ///< In the plan's order.
  Outcome floor;
};

/// Why a backend cannot take a request on this machine, if that is known without loading the keys.
std::optional<CellFailure> why_not_runnable(const Abilities& abilities, const std::string& backend,
                                            const Request& request);

/// Measures the plan's backends on the judge's task, in interleaved rounds of fresh processes.
/// `on_progress` is given the share that is done, between workers.
Measurements run_rounds(const Plan& plan, const Abilities& abilities, Judge& judge,
                        const std::function<void(double)>& on_progress);

}  // namespace uniqbench

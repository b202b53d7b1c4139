#include "cli/pairing_flags.hpp"

#include <fmt/format.h>

#include "cli/plan_flags.hpp"

namespace uniqbench {

Flags PairingFlags::declare() {
  const auto hard_budget = [](const std::string& text) {
    return Budget{number_from(0.001, 1e6)(text), true};
  };
  return concatenate(
      {{{"--budget", "SECONDS",
         fmt::format("When to stop (default: {}, or later to screen every cell and check suspects)",
                     budget.seconds),
         into(budget, hard_budget)},
        {"--explain", "", "After the verdict, profile each cell that got slower or larger",
         into(explain)},
        cell_flag(selection),
        {"--dry-run", "", "Only check the config and both sides", into(dry_run)},
        backend_patterns_flag(selection.backend_patterns)},
       comparison.declare(Thresholds{})});
}

}  // namespace uniqbench

// The two sides that `ab` compares. They may differ in their program, their Python, a plugin, or
// several of those.
#pragma once

#include <optional>
#include <string>

#include "analysis/comparison.hpp"
#include "engine/paired_sweep.hpp"
#include "engine/plan_checks.hpp"
#include "engine/user_backends.hpp"

namespace uniqbench {

struct SideSetup {
  std::string flag;  ///< "--baseline" or "--candidate", which messages call the side by.
  std::optional<std::string> program{};  ///< Nothing means this program.
  std::optional<std::string> python{};   ///< Nothing means the default Python.
  std::optional<std::string> plugin{};

  std::string python_flag() const { return flag + "-python"; }
  std::string plugin_flag() const { return flag + "-plugin"; }
};

class PairedPlan {
 public:
  /// Asks both sides what they can run, and reads the config. The `shared` backends are loaded by
  /// both sides. Throws InputError.
  PairedPlan(Sides<SideSetup> setups, const UserBackends& shared, const PlanSelection& selection);

  const Plan& plan() const { return plan_; }
  const Capabilities& capabilities(std::size_t side) const { return capabilities_.at(side); }

  /// Fills in the names of the config, of the sides and of the machine, and how the sides differ.
  void describe(Comparison& comparison) const;

  /// Fills in the cells and the problems. Throws InputError if a side's files changed meanwhile.
  void measure(const Budget& budget, const StartWorker& start_worker, const OnProgress& on_progress,
               Comparison& comparison) const;

 private:
  void require_named_cells(Comparison& comparison) const;

  Sides<SideSetup> setups_;
  Sides<Capabilities> capabilities_;
  std::optional<std::string> plugin_name_;  ///< The backend that the two plugins are compared as.
  Plan plan_;
};

}  // namespace uniqbench

// What is done with a plan before it is measured: narrowing it, and looking for trouble in advance.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "config/plan.hpp"
#include "engine/capabilities.hpp"

namespace uniqbench {

/// A config, and the part of it that the user asked for.
struct PlanSelection {
  std::string config;                         ///< A path, or the name of a shipped config.
  std::vector<std::string> backend_patterns;  ///< No pattern selects every backend.
  std::optional<std::string> cell;            ///< The id of the only cell to measure.
};

/// Throws InputError if the config is bad, or if the selection leaves nothing of it.
Plan select_plan(const PlanSelection& selection, const Capabilities& capabilities);

/// The names that match any pattern, or all of them if there is no pattern. Throws InputError for a
/// pattern that matches none.
std::vector<std::string> select_backends(const std::vector<std::string>& patterns,
                                         const std::vector<std::string>& names);

/// What the user should know before they trust the times of a plan.
struct PlanNotices {
  std::set<std::string> notes;  ///< How each file of keys was read.
  std::set<std::string> warnings;
};

PlanNotices notices_of(const Plan& plan);

/// The scenario that needs the most memory, or null if no scenario will run.
const Scenario* largest_scenario(const Plan& plan, const Capabilities& capabilities);

/// Throws EnvironmentError if the largest scenario cannot fit.
void require_memory(const Plan& plan, const Capabilities& capabilities);

}  // namespace uniqbench

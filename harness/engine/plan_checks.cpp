#include "engine/plan_checks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "config/shipped.hpp"
#include "engine/estimate.hpp"
#include "os/system.hpp"
#include "text/error_context.hpp"
#include "workload/load.hpp"
#include "workload/reordered_copies.hpp"
#include "workload/streams.hpp"

namespace uniqbench {
namespace {

void keep_only_cell(Plan& plan, const std::string& id) {
  const std::size_t slash = std::min(id.find('/'), id.size());
  // The user's own backends come last.
  const std::string example = plan.backends.back() + "/" + plan.scenarios.front().id();
  std::erase_if(plan.backends,
                [&](const std::string& name) { return name != id.substr(0, slash); });
  std::erase_if(plan.scenarios,
                [&](const Scenario& scenario) { return "/" + scenario.id() != id.substr(slash); });
  if (plan.backends.empty() || plan.scenarios.empty()) {
    throw InputError(fmt::format(
        "--cell: the config has no cell '{}'; give a whole id, such as '{}'", id, example));
  }
}

}  // namespace

Plan select_plan(const PlanSelection& selection, const Capabilities& capabilities) {
  const std::vector<std::string> backends = capabilities.names();
  Plan plan = load_plan(find_config(selection.config), backends, capabilities.own_names());
  const auto chosen = select_backends(selection.backend_patterns, backends);
  const std::string in_config = fmt::format("{}", fmt::join(plan.backends, ", "));
  std::erase_if(plan.backends,
                [&](const auto& name) { return std::ranges::count(chosen, name) == 0; });
  if (plan.backends.empty()) {
    throw InputError("--backend selects none of the config's backends: " + in_config);
  }
  if (selection.cell) keep_only_cell(plan, *selection.cell);
  return plan;
}

std::vector<std::string> select_backends(const std::vector<std::string>& patterns,
                                         const std::vector<std::string>& names) {
  if (patterns.empty()) return names;
  return in_context("--backend", [&] { return match_backends(patterns, names); });
}

PlanNotices notices_of(const Plan& plan) {
  std::set<std::string> notes;
  std::set<std::string> warnings;
  if (const auto governor = frequency_governor(); governor && *governor != "performance") {
    warnings.insert(
        fmt::format("the CPU's frequency governor is '{}', so its clock speed can change with the "
                    "load and distort times; `cpupower frequency-set -g performance` steadies it",
                    *governor));
  }
  const unsigned cores = usable_cores();
  for (const Scenario& scenario : plan.scenarios) {
    if (scenario.settings.options.threads > cores) {
      warnings.insert(fmt::format("{} threads will share {}", scenario.settings.options.threads,
                                  counted(cores, "core")));
    }
    if (const auto* stream = std::get_if<RealStream>(&scenario.workload)) {
      if (const auto reason = why_missing(*stream)) {
        warnings.insert(fmt::format("the real keys '{}' are not installed, and are skipped: {}",
                                    name_of(*stream), *reason));
      }
    }
    const auto* file = std::get_if<KeyFile>(&scenario.workload);
    if (file == nullptr) continue;
    notes.insert(file->notes.begin(), file->notes.end());
    if (const std::size_t keys = file->calls * product(file->shape); keys < least_copied_size) {
      warnings.insert(
          fmt::format("{} has only {}: the CPU learns a small input that is repeated, so its times "
                      "will look too good",
                      file->name, counted(keys, "key")));
    }
  }
  return {notes, warnings};
}

const Scenario* largest_scenario(const Plan& plan, const Capabilities& capabilities) {
  const Scenario* largest = nullptr;
  for (const Scenario& scenario : plan.scenarios) {
    if ((largest == nullptr || memory_needed(scenario) > memory_needed(*largest)) &&
        !runnable_backends(plan, capabilities, scenario).empty()) {
      largest = &scenario;
    }
  }
  return largest;
}

void require_memory(const Plan& plan, const Capabilities& capabilities) {
  if (const Scenario* largest = largest_scenario(plan, capabilities)) {
    require_memory(workload_id(largest->workload), memory_needed(*largest));
  }
}

}  // namespace uniqbench

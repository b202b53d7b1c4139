#include "engine/sides.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "store/differences.hpp"
#include "store/environment.hpp"
#include "text/error_context.hpp"

namespace uniqbench {
namespace {

WorkerCommand program_of(const SideSetup& side) {
  if (!side.program) return own_worker();
  return {*side.program, {*side.program, "worker"}};
}

Capabilities ask_program(const SideSetup& side) {
  if (!side.program) return ask_built_in(own_worker());
  try {
    return ask_built_in(program_of(side));
  } catch (const CellFailure& failure) {
    throw InputError(fmt::format("{}: '{}' is not a uniqbench that this one can drive: {}",
                                 side.flag, *side.program, failure.what()));
  }
}

Capabilities ask_side(const SideSetup& side, const UserBackends& shared) {
  if (!side.program && !side.python && !side.plugin) {
    throw InputError(fmt::format("{}, {} or {} is required; see --help", side.flag,
                                 side.python_flag(), side.plugin_flag()));
  }
  Capabilities capabilities = ask_program(side);
  const std::string python = side.python.value_or(default_python());
  const auto failure = add_peers(capabilities, python);
  if (side.python && failure) throw InputError(fmt::format("{}: {}", side.python_flag(), *failure));
  add_user_backends(capabilities, shared, program_of(side), python);
  if (side.plugin) {
    in_context(side.plugin_flag(),
               [&] { add_plugin(capabilities, program_of(side), *side.plugin); });
  }
  return capabilities;
}

/// Gives both sides the same names, so that a backend that only one of them has gets cells too.
void unite_backends(Sides<Capabilities>& sides) {
  for (const std::size_t side : {0, 1}) {
    const std::vector<std::string> known = sides.at(side).names();
    for (Capabilities::Entry entry : sides.at(1 - side).backends) {
      if (std::ranges::count(known, entry.name) > 0) continue;
      entry.unavailable = "this build has no such backend";
      sides.at(side).backends.push_back(std::move(entry));
    }
  }
}

/// The part of a manifest in which the two sides can differ.
Manifest facts_of(const Capabilities& side, const Plan& plan) {
  return {.peer_versions = side.peer_versions(plan.backends), .build = side.build};
}

std::string side_label(const SideSetup& side, const Build& build) {
  std::vector<std::string> parts;
  if (side.program) parts.push_back(with_commit(*side.program, build.commit));
  if (side.python) parts.push_back(*side.python);
  if (side.plugin) parts.push_back(with_commit(*side.plugin, commit_around(*side.plugin)));
  return fmt::format("{}", fmt::join(parts, " with "));
}

}  // namespace

PairedPlan::PairedPlan(Sides<SideSetup> setups, const UserBackends& shared,
                       const PlanSelection& selection)
    : setups_(std::move(setups)),
      capabilities_{ask_side(setups_[0], shared), ask_side(setups_[1], shared)} {
  if (setups_[0].plugin.has_value() != setups_[1].plugin.has_value()) {
    throw InputError("--baseline-plugin and --candidate-plugin go together; see --help");
  }
  if (setups_[1].plugin) {
    plugin_name_ = capabilities_[0].backends.back().name = capabilities_[1].backends.back().name;
  }
  unite_backends(capabilities_);
  plan_ = select_plan(selection, capabilities_[1]);

  // If only the plugins differ, every other backend would be compared with itself.
  const auto differs_in_more = [](const SideSetup& side) { return side.program || side.python; };
  if (plugin_name_ && std::ranges::none_of(setups_, differs_in_more) &&
      selection.backend_patterns.empty() && !selection.cell) {
    plan_.backends = {*plugin_name_};
  }
}

void PairedPlan::describe(Comparison& comparison) const {
  comparison.name = plan_.name;
  comparison.baseline = side_label(setups_[0], capabilities_[0].build);
  comparison.candidate = side_label(setups_[1], capabilities_[1].build);
  comparison.machine = describe_machine(this_machine(capabilities_[1].gpu));
  comparison.differences =
      differences_of_setup(facts_of(capabilities_[0], plan_), facts_of(capabilities_[1], plan_));
  // A plugin's version is a hash of its file, which is meant to differ here.
  std::erase_if(comparison.differences, [&](const Difference& difference) {
    return plugin_name_ && difference.what == "peers/" + *plugin_name_;
  });
}

void PairedPlan::measure(const Budget& budget, const StartWorker& start_worker,
                         const OnProgress& on_progress, Comparison& comparison) const {
  run_paired_sweep(plan_, capabilities_, budget, start_worker, on_progress, comparison);
  require_named_cells(comparison);
  for (const std::size_t side : {0, 1}) {
    capabilities_.at(side).require_same_files();
    if (ask_program(setups_.at(side)).build != capabilities_.at(side).build) {
      throw InputError(setups_.at(side).flag + ": the program was rebuilt while it was measured");
    }
  }
}

/// Another Python or plugin changes nothing for the built-in backends. If only those had been
/// compared, the comparison would pass without having looked at what the user changed.
void PairedPlan::require_named_cells(Comparison& comparison) const {
  const auto compared = [&](const auto& matches) {
    return std::ranges::any_of(comparison.cells, [&](const ComparedCell& cell) {
      return cell.time && matches(capabilities_[1].find(cell.candidate.backend));
    });
  };
  if ((setups_[0].python || setups_[1].python) &&
      !compared([](const Capabilities::Entry& entry) { return entry.in_python; })) {
    comparison.problems.emplace_back("a Python was named, but no backend in Python was compared");
  }
  if (plugin_name_ &&
      !compared([&](const Capabilities::Entry& entry) { return entry.name == *plugin_name_; })) {
    comparison.problems.emplace_back("two plugins were named, but no cell of theirs was compared");
  }
}

}  // namespace uniqbench

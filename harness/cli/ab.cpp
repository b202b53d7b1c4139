#include <fmt/format.h>

#include "cli/messages.hpp"
#include "cli/pairing_flags.hpp"
#include "cli/plan_flags.hpp"
#include "cli/user_backend_flags.hpp"
#include "engine/process_worker.hpp"
#include "engine/sides.hpp"
#include "explain/explain.hpp"
#include "report/progress.hpp"

namespace uniqbench {
namespace {

struct AbFlags {
  PairingFlags pairing;
  Sides<SideSetup> sides{SideSetup{"--baseline"}, SideSetup{"--candidate"}};
  UserBackends user_backends;

  Flags declare() {
    auto& [baseline, candidate] = sides;
    return concatenate(
        {{config_flag(pairing.selection),
          {baseline.flag, "PROGRAM", "The old uniqbench, or a script that starts it",
           into(baseline.program)},
          {candidate.flag, "PROGRAM", "The new one", into(candidate.program)},
          {baseline.python_flag(), "EXE", "The Python of the old side's peers",
           into(baseline.python)},
          {candidate.python_flag(), "EXE", "That of the new side's", into(candidate.python)},
          {baseline.plugin_flag(), "LIB", "The old version of a plugin", into(baseline.plugin)},
          {candidate.plugin_flag(), "LIB", "The new one", into(candidate.plugin)}},
         user_backend_flags(user_backends),
         pairing.declare()});
  }
};

std::string repeat_command(const AbFlags& flags, const Invocation& invocation) {
  std::string command =
      invocation.restart_command() + " ab " + shell_word(flags.pairing.selection.config);
  for (const SideSetup& side : flags.sides) {
    command += flag_word(side.flag, side.program) + flag_word(side.python_flag(), side.python) +
               flag_word(side.plugin_flag(), side.plugin);
  }
  return command + user_backend_words(flags.user_backends);
}

void measure_with_progress(const PairedPlan& paired, const Budget& budget, Comparison& comparison) {
  stop_on_interrupt("\nInterrupted, with no verdict.\n");
  Progress progress({budget.seconds});
  progress.begin(0, "rounds in pairs, until every cell is decided");
  paired.measure(
      budget, start_worker_process, [&](double share) { progress.update(share); }, comparison);
}

void explain_findings(const PairedPlan& paired, Comparison& comparison) {
  for (ComparedCell& cell : comparison.cells) {
    if (!cell.time || !cell.fails(/*strict=*/false)) continue;
    inform("Profiling " + cell.candidate.id());
    cell.explanation = explain(paired, cell);
  }
}

int ab(const AbFlags& flags, const Invocation& invocation) {
  const ComparisonOutput output(flags.pairing.comparison);
  const PairedPlan paired(flags.sides, flags.user_backends, flags.pairing.selection);
  print_notices(notices_of(paired.plan()));
  for (const std::size_t side : {0, 1}) {
    require_memory(paired.plan(), paired.capabilities(side));
    warn_unless_release(flags.sides.at(side).flag, paired.capabilities(side).build.type);
  }
  if (flags.pairing.dry_run) {
    fmt::print("Both sides answer, and the config has {}.\n",
               counted(paired.plan().scenarios.size(), "workload"));
    return exit_ok;
  }

  Comparison comparison = flags.pairing.comparison.empty_comparison(invocation);
  paired.describe(comparison);
  measure_with_progress(paired, flags.pairing.budget, comparison);
  for (ComparedCell& cell : comparison.cells) {
    if (!cell.fails(comparison.strict)) continue;
    cell.candidate.repeat =
        repeat_command(flags, invocation) + flag_word("--cell", cell.candidate.id());
  }
  if (flags.pairing.explain) explain_findings(paired, comparison);
  return output.deliver(comparison);
}

}  // namespace

Command ab_command() {
  return make_command(
      "ab", "Find what got slower between two builds, by running them in alternating pairs",
      "The exit code is 1 if a cell got slower or larger, failed or disappeared.\n"
      "Example: uniqbench ab configs/gate.json --baseline old/uniqbench --candidate "
      "build/uniqbench",
      ab);
}

}  // namespace uniqbench

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <optional>
#include <set>

#include "cli/command.hpp"
#include "cli/flags/own_flags.hpp"
#include "cli/steps/planning.hpp"
#include "cli/steps/run_table.hpp"
#include "cli/steps/sweep.hpp"
#include "common/drafts.hpp"
#include "common/system.hpp"
#include "config/shard.hpp"
#include "measure/estimate.hpp"
#include "measure/rounds.hpp"
#include "report/pages.hpp"
#include "report/terminal.hpp"
#include "store/build_info.hpp"
#include "store/layout.hpp"
#include "workload/load.hpp"

namespace uniqbench {
namespace {

ShardRecord record_of(Shard shard, const Plan& whole) {
  return {shard.index, shard.count, whole.steps.size(), places_of(shard, whole)};
}

Plan part_of(const Plan& whole, const std::optional<ShardRecord>& shard) {
  Plan part = whole;
  if (!shard) return part;
  part.steps.clear();
  for (const std::size_t place : shard->places) part.steps.push_back(whole.steps[place]);
  return part;
}

void print_forecast(const Plan& plan, const Abilities& abilities) {
  TimeEstimate estimate(plan, abilities);
  estimate.calibrate();
  double seconds = 0;
  std::size_t runnable = 0;
  std::set<std::string> skips;
  for (const Step& step : plan.steps) {
    seconds += estimate.seconds(step);
    runnable += runnable_backends(plan, abilities, step).size();
    if (const auto failure = why_not_loadable(step.workload)) skips.insert(failure->what());
    for (const std::string& backend : plan.backends) {
      if (const auto failure = why_not_runnable(abilities, backend, step)) {
        skips.insert(fmt::format("{}: {}", backend, failure->what()));
      }
    }
  }
  const Step* largest = largest_step(plan, abilities);
  fmt::print("{}{} can run here, in about {} (a rough estimate).\n",
             wrap(title_of(plan.name, plan.backends.size(), plan.steps.size())),
             counted(runnable, "cell"), duration_text(seconds));
  if (largest != nullptr) {
    fmt::print(
        "The largest workload needs about {} besides its backend's scratch; {} is available.\n",
        bytes_text(memory_needed(*largest)), bytes_text(available_memory()));
  }
  for (const std::string& skip : skips) fmt::print("{}", wrap("skipped: " + skip, 0, 2));
}

int run(const Arguments& arguments) {
  if (arguments.has("--resume") && !arguments.has("--out")) {
    throw InputError("--resume needs --out, the folder of the run to go on with");
  }
  const bool sharded = arguments.has("--shard");
  const Shard shard = sharded ? arguments.parsed("--shard", parse_shard) : Shard{};
  const Abilities abilities = ask_abilities(arguments);
  const Plan whole = read_plan(arguments, abilities);
  const auto record = sharded ? std::optional(record_of(shard, whole)) : std::nullopt;
  const Plan plan = part_of(whole, record);
  warn_unless_release("this", build_info::build_type);
  require_memory(plan, abilities);
  if (arguments.has("--dry-run")) {
    print_forecast(plan, abilities);
    return exit_ok;
  }

  // Of the whole plan, so that `merge` can tell whether all shards saw the same files.
  RunSetup setup = setup_of(whole, abilities);
  if (arguments.has("--cell")) setup.cell = arguments.text("--cell");
  setup.command = arguments.typed_command({"--shard"}) + (record ? record->flag() : "");
  setup.shard = record;
  setup.workloads = plan.steps.size();

  const std::string command =
      fmt::format("{} run {}{}", arguments.restart_command(), shell_word(arguments.text("CONFIG")),
                  own_flags(arguments));
  const fs::path out = run_folder_for(arguments, plan);
  if (arguments.has("--resume") && !fs::exists(out / manifest_file)) {
    warn(out.string() + " holds no run to resume, so one starts there");
  }
  RunFolder folder(out, make_manifest(setup), arguments.has("--resume"));
  if (plan.steps.empty()) {
    inform("No workload falls to this shard, as there are more shards than sets of keys.");
    return exit_ok;
  }
  stop_on_interrupt(fmt::format(
      "\nInterrupted. The finished workloads are stored. To go on:\n  {} --out {} --resume{}\n",
      command, shell_word(out.string()), arguments.repeated({"--backend", "--cell", "--shard"})));
  run_sweep(plan, abilities, folder,
            [&](const Cell& cell) { return command + " --cell " + shell_word(cell.id()); });

  const StoredRun stored = read_run(out);
  print_table(stored, arguments);  // First, so that a full disk does not cost it.
  write_file(out / page_file, {bytes_of(run_page(stored))});
  return finish_with(stored);
}

}  // namespace

Command run_command() {
  return {"run", "Check and time the backends on a config's sweeps, and store the run",
          "The exit code is 1 if a backend was wrong, crashed, hung or ran out of memory.\n"
          "Example: uniqbench run default --backend 'std_*' --backend flat_hash",
          with_own_parameters(
              {config_parameter(),
               {"--out", "DIR",
                fmt::format("The run's folder (default: a new one in {})", default_run_parent)},
               {"--resume", "", "Go on with the run in --out, or show it again if it is finished"},
               {"--dry-run", "", "Check the config, count all its cells and estimate their time"},
               backend_patterns(),
               cell_parameter(),
               {"--shard", "I/N", "Only part I of N, from 0, for `merge` to join again"},
               all_backends_parameter()}),
          run};
}

}  // namespace uniqbench

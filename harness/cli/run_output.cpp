#include "cli/run_output.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/ranking.hpp"
#include "engine/process_worker.hpp"
#include "report/progress.hpp"
#include "report/table.hpp"
#include "store/result_files.hpp"
#include "store/shards.hpp"

namespace uniqbench {

Flag all_backends_flag(bool& field) {
  return {"--all", "", "Show every backend in the table, not only the winners", into(field)};
}

fs::path run_folder_for(const std::optional<std::string>& out, const Plan& plan) {
  return out ? fs::path(*out) : create_run_folder(default_run_parent, plan.name);
}

void sweep_with_progress(const Plan& plan, const Capabilities& capabilities, RunFolder& folder,
                         const std::function<std::string(const Cell&)>& repeat_command) {
  Progress progress(expected_seconds(plan, capabilities, start_worker_process, folder));
  run_sweep(
      plan, capabilities, start_worker_process,
      {.on_scenario =
           [&](std::size_t scenario) { progress.begin(scenario, plan.scenarios[scenario].id()); },
       .on_progress = [&](double share) { progress.update(share); },
       .repeat_command = repeat_command},
      folder);
}

std::string title_of(const std::string& name, std::size_t backends, std::size_t scenarios) {
  return fmt::format("{}: {} on {}, {}", name, counted(backends, "backend"),
                     counted(scenarios, "workload"), counted(backends * scenarios, "cell"));
}

void print_table(const StoredRun& run, bool all_backends) {
  const Manifest& manifest = run.manifest;
  std::string name = manifest.config.name();
  if (const std::string shards = describe_shards(manifest); !shards.empty()) name += ", " + shards;
  const std::size_t scenarios = rankings_of(run.cells).size();
  const Palette paint = Palette::of(stdout);
  fmt::print(
      "{}{}{}", paint(Style::bold, wrap(title_of(name, run.cells.size() / scenarios, scenarios))),
      wrap(describe_machine(manifest.machine)), render_table(run.cells, {all_backends, paint}));
  flush_output();
}

int finish_with(const StoredRun& run) {
  fmt::print(stderr, "\nThe page is {}\nStored in {}\n",
             printable((run.folder / page_file).string()), printable(run.folder.string()));
  const bool failed = std::ranges::any_of(
      run.cells, [](const Cell& cell) { return is_finding(cell.outcome.status); });
  return failed ? exit_finding : exit_ok;
}

}  // namespace uniqbench

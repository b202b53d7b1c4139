#include <fmt/format.h>

#include <optional>

#include "cli/messages.hpp"
#include "cli/plan_flags.hpp"
#include "cli/run_output.hpp"
#include "cli/user_backend_flags.hpp"
#include "engine/estimate.hpp"
#include "engine/process_worker.hpp"
#include "os/git.hpp"
#include "os/staged_file.hpp"
#include "os/system.hpp"
#include "report/pages.hpp"
#include "report/terminal.hpp"
#include "store/build_info.hpp"
#include "store/result_files.hpp"

namespace uniqbench {
namespace {

/// An id is taken as it is, since the repository that has it may not be on this machine.
std::string parse_commit(const std::string& text) {
  if (auto id = find_commit(".", text)) return *id;
  const bool is_hexadecimal = text.find_first_not_of("0123456789abcdef") == std::string::npos;
  if (is_hexadecimal && text.size() >= 7 && text.size() <= 64) return text;
  throw InputError(fmt::format(
      "'{}' is not a revision of the current repository, nor 7 to 64 hexadecimal digits", text));
}

struct RunFlags {
  PlanSelection selection;
  std::optional<std::string> out;
  bool force = false;
  bool resume = false;
  bool dry_run = false;
  std::optional<Shard> shard;
  bool all_backends = false;
  UserBackends user_backends;
  std::optional<std::string> commit;

  Flags declare() {
    return concatenate(
        {{config_flag(selection),
          {"--out", "DIR",
           fmt::format("The run's folder (default: a new one in {})", default_run_parent),
           into(out)},
          force_flag(force),
          {"--resume", "", "Go on with the run in --out, or show it again if it is finished",
           into(resume)},
          {"--dry-run", "", "Check the config, count all its cells and estimate their time",
           into(dry_run)},
          backend_patterns_flag(selection.backend_patterns),
          cell_flag(selection),
          {"--shard", "I/N", "Only part I of N, from 0, for `merge` to join again",
           into(shard, parse_shard)},
          all_backends_flag(all_backends)},
         user_backend_flags(user_backends),
         {{"--commit", "SHA",
           "The commit to record for `history` (default: that of the plugin's repository)",
           into(commit, parse_commit)}}});
  }
};

void print_forecast(const Plan& plan, const Capabilities& capabilities) {
  const Forecast forecast = forecast_of(plan, capabilities, start_worker_process);
  fmt::print("{}{} can run here, in about {} (a rough estimate).\n",
             wrap(title_of(plan.name, plan.backends.size(), plan.scenarios.size())),
             counted(forecast.runnable_cells, "cell"), duration_text(forecast.seconds));
  if (const Scenario* largest = largest_scenario(plan, capabilities)) {
    fmt::print(
        "The largest workload needs about {} besides its backend's scratch; {} is available.\n",
        bytes_text(memory_needed(*largest)), bytes_text(available_memory()));
  }
  for (const std::string& skip : forecast.skips) fmt::print("{}", wrap("skipped: " + skip, 0, 2));
}

int run(const RunFlags& flags, const Invocation& invocation) {
  if (flags.resume && !flags.out) {
    throw InputError("--resume needs --out, the folder of the run to go on with");
  }
  const PlanSelection& selection = flags.selection;
  const Capabilities capabilities = ask_capabilities(flags.user_backends);
  const Plan whole = select_plan(selection, capabilities);
  print_notices(notices_of(whole));
  const auto shard = flags.shard ? std::optional(shard_record(*flags.shard, whole)) : std::nullopt;
  const Plan plan = shard ? part_of(whole, *shard) : whole;
  warn_unless_release("this", build_info::build_type);
  require_memory(plan, capabilities);
  if (flags.dry_run) {
    print_forecast(plan, capabilities);
    return exit_ok;
  }

  // A shard records the inputs of the whole plan, so `merge` can tell if all saw the same files.
  const std::string shard_words = shard ? shard->flag() : "";
  Manifest manifest = manifest_of(whole, capabilities);
  manifest.cell = selection.cell.value_or("");
  manifest.command = invocation.typed_command({"--shard"}) + shard_words;
  if (flags.commit) manifest.own_commit = {*flags.commit};
  manifest.shard = shard;
  manifest.scenarios = plan.scenarios.size();

  const fs::path out = run_folder_for(flags.out, plan);
  if (flags.resume && !fs::exists(out / manifest_file)) {
    warn(out.string() + " holds no run to resume, so one starts there");
  }
  RunFolder folder(out, manifest, flags.resume, flags.force);
  if (plan.scenarios.empty()) {
    inform("No workload falls to this shard, as there are more shards than sets of keys.");
    return exit_ok;
  }
  const std::string command = invocation.restart_command() + " run " +
                              shell_word(selection.config) +
                              user_backend_words(flags.user_backends);
  stop_on_interrupt(fmt::format(
      "\nInterrupted. The finished workloads are stored. To go on:\n  {} --out {} "
      "--resume{}{}{}{}\n",
      command, shell_word(out.string()), flag_words("--backend", selection.backend_patterns),
      flag_word("--cell", selection.cell), shard_words, flags.force ? " --force" : ""));
  sweep_with_progress(plan, capabilities, folder,
                      [&](const Cell& cell) { return command + flag_word("--cell", cell.id()); });

  // The table is printed before the page is written, so that a full disk does not cost it.
  const StoredRun stored = read_run(out);
  print_table(stored, flags.all_backends);
  write_file(folder.page(), {bytes_of(run_page(stored))});
  return finish_with(stored);
}

}  // namespace

Command run_command() {
  return make_command(
      "run", "Check and time the backends on a config's sweeps, and store the run",
      "The exit code is 1 if a backend was wrong, crashed, hung or ran out of memory.\n"
      "Example: uniqbench run default --backend 'std_*' --backend flat_hash",
      run);
}

}  // namespace uniqbench

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/run_archive.hpp"
#include "cli/command.hpp"
#include "cli/messages.hpp"
#include "report/history_formats.hpp"
#include "report/pages.hpp"

namespace uniqbench {
namespace {

enum class HistoryFormat : std::uint8_t { text, json, markdown, csv, html };

}  // namespace

template <>
inline constexpr std::array names<HistoryFormat>{"text", "json", "markdown", "csv", "html"};

namespace {

struct HistoryFlags {
  std::vector<std::string> folders;
  std::vector<std::string> backend_patterns;
  double threshold = 0;
  std::size_t recent_runs = 0;
  FormatFlags<HistoryFormat> output;

  Flags declare() {
    return concatenate(
        {{{"DIR", "DIR", "Runs, or folders that hold them", into(folders), Flag::Use::one_or_more},
          backend_patterns_flag(backend_patterns),
          Flag{"--threshold", "SHARE", "The least step or drift that counts",
               into(threshold, parse_share)}
              .defaulting_to("0.1"),
          {"--fail-recent", "RUNS",
           "Exit 1 if a cell fails, or confirms a step up, in so many of its latest runs",
           into(recent_runs, count_from(1, 1'000'000))}},
         output.declare()});
  }
};

void keep_chosen_backends(std::vector<RunDigest>& runs, const std::vector<std::string>& patterns) {
  if (patterns.empty()) return;
  const auto backend_of = [](const RunDigest::Measurement& entry) {
    return entry.id.substr(0, entry.id.find('/'));
  };
  std::set<std::string> backends;
  for (const RunDigest& run : runs) {
    for (const RunDigest::Measurement& entry : run.measurements) backends.insert(backend_of(entry));
  }
  const auto chosen = select_backends(patterns, {backends.begin(), backends.end()});
  for (RunDigest& run : runs) {
    std::erase_if(run.measurements, [&](const RunDigest::Measurement& entry) {
      return std::ranges::count(chosen, backend_of(entry)) == 0;
    });
  }
}

std::string render_history(const History& history, HistoryFormat format,
                           const Invocation& invocation) {
  switch (format) {
    case HistoryFormat::json: return history_json(history);
    case HistoryFormat::markdown: return history_markdown(history);
    case HistoryFormat::csv: return history_csv(history);
    case HistoryFormat::html: return history_page(history, invocation.typed_command());
    case HistoryFormat::text: break;
  }
  return history_text(history, Palette::of(stdout));
}

/// Adds an error if the runs are too few or incomplete. --fail-recent could then find nothing, and
/// must not pass for that reason.
void note_gaps(const MachineHistory& machine, std::vector<std::string>& errors) {
  const RunDigest& latest = machine.runs.back();
  const std::size_t related = machine.runs_like_the_latest();
  if (related < MachineHistory::least_runs) {
    errors.push_back(fmt::format(
        "--fail-recent needs {} runs with the machine and cells of the latest, {}, and has {}",
        MachineHistory::least_runs, latest.folder, related));
  }
  if (!latest.finished ||
      std::ranges::count(latest.measurements, Status::ok, &RunDigest::Measurement::status) == 0) {
    errors.push_back(fmt::format("the latest run, {}, {}", latest.folder,
                                 latest.finished ? "has no times" : "is unfinished"));
  }
}

int history(const HistoryFlags& flags, const Invocation& invocation) {
  const HistoryFormat format = flags.output.format();
  RunArchive archive = read_archive(flags.folders);
  std::vector<RunDigest>& runs = archive.runs;
  if (archive.passed_over > 0) {
    inform(fmt::format("Passed over {}: shards and those of `recommend` count only if named.",
                       counted(archive.passed_over, "run")));
  }
  if (runs.empty() && archive.damaged.empty()) {
    throw InputError("no run is left; merge shards first, or name each run");
  }
  for (const std::string& message : archive.unfinished) warn(message);
  std::vector<std::string> errors;
  errors.reserve(archive.damaged.size());
  for (const std::string& message : archive.damaged) errors.push_back("left out: " + message);

  // The other runs are still reported if one is damaged, but the exit code is then not 0.
  bool finding = false;
  if (!runs.empty()) {
    keep_chosen_backends(runs, flags.backend_patterns);
    const History found = history_of(std::move(runs), flags.threshold);
    fmt::print("{}", render_history(found, format, invocation));
    flush_output();
    if (const auto first = found.recent_finding(flags.recent_runs)) {
      inform(fmt::format("--fail-recent: {} {} in {}.", first->folder,
                         first->is_failure ? "has a failure" : "confirms a step up", first->cell));
      finding = true;
    }
    if (flags.recent_runs > 0) note_gaps(found.latest_machine(), errors);
  }
  for (const std::string& error : errors) complain(error);
  if (finding) return exit_finding;
  return errors.empty() ? exit_ok : exit_bad_input;
}

}  // namespace

Command history_command() {
  return make_command("history",
                      "Follow each cell over many stored runs, and find its steps and drifts",
                      "Example: uniqbench history results/local --backend auto", history);
}

}  // namespace uniqbench

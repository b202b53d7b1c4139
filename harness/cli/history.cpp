#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>

#include "cli/command.hpp"
#include "report/history_formats.hpp"
#include "report/pages.hpp"
#include "store/layout.hpp"
#include "store/manifest.hpp"

namespace uniqbench {
namespace {

enum class HistoryFormat : std::uint8_t { text, json, markdown, csv, html };

}  // namespace

template <>
inline constexpr std::array names<HistoryFormat>{"text", "json", "markdown", "csv", "html"};

namespace {

/// Adds `folder` if it is a run, even a broken one, and otherwise the runs below it, by name.
void collect_runs(const fs::path& folder, std::set<fs::path>& seen, std::vector<fs::path>& runs) {
  if (!seen.insert(fs::canonical(folder)).second) return;
  if (fs::exists(folder / manifest_file) || fs::exists(folder / journal_file)) {
    runs.push_back(folder);
    return;
  }
  std::set<fs::path> inner;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.is_directory() && entry.path().filename() != ".git") inner.insert(entry.path());
  }
  for (const fs::path& path : inner) collect_runs(path, seen, runs);
}

std::vector<fs::path> find_runs(const std::vector<std::string>& folders) {
  std::set<fs::path> seen;
  std::vector<fs::path> runs;
  for (const std::string& folder : folders) {
    if (!fs::is_directory(folder)) throw InputError(fmt::format("'{}' is not a folder", folder));
    collect_runs(folder, seen, runs);
  }
  if (runs.empty()) throw InputError("there is no stored run in " + joined(folders));
  return runs;
}

struct Reading {
  std::optional<RunDigest> run;
  std::string trouble;  ///< Why it is unfinished, or else why there is none.
  bool passed_over = false;
};

/// Shards and the races of `recommend` are passed over unless they are named themselves. Beside its
/// merged run, a shard would let one night confirm its own step.
std::vector<Reading> read_runs(const std::vector<fs::path>& folders,
                               const std::vector<std::string>& named) {
  std::vector<Reading> readings(folders.size());
  tbb::parallel_for(std::size_t{0}, folders.size(), [&](std::size_t i) {
    try {
      const Json manifest = read_manifest(folders[i]);
      readings[i].passed_over =
          (manifest.contains("shard") || !manifest.value("wishes", Json()).is_null()) &&
          std::ranges::none_of(named,
                               [&](const auto& name) { return fs::equivalent(name, folders[i]); });
      if (readings[i].passed_over) return;
      const StoredRun run = read_run(folders[i]);
      readings[i] = {RunDigest(run), run.unfinished};
    } catch (const InputError& error) {
      readings[i].trouble = error.what();
    }
  });
  if (const std::size_t count = std::erase_if(readings, std::mem_fn(&Reading::passed_over))) {
    inform(fmt::format("Passed over {}: shards and those of `recommend` count only if named.",
                       counted(count, "run")));
  }
  if (readings.empty()) throw InputError("no run is left; merge shards first, or name each run");
  return readings;
}

void keep_chosen_backends(std::vector<RunDigest>& runs, const Arguments& arguments) {
  if (!arguments.has("--backend")) return;
  const auto backend_of = [](const RunDigest::Entry& entry) {
    return entry.id.substr(0, entry.id.find('/'));
  };
  std::set<std::string> backends;
  for (const RunDigest& run : runs) {
    for (const RunDigest::Entry& entry : run.entries) backends.insert(backend_of(entry));
  }
  const auto chosen = arguments.chosen_backends({backends.begin(), backends.end()});
  for (RunDigest& run : runs) {
    std::erase_if(run.entries, [&](const RunDigest::Entry& entry) {
      return std::ranges::count(chosen, backend_of(entry)) == 0;
    });
  }
}

std::string render_history(const History& history, HistoryFormat format,
                           const Arguments& arguments) {
  switch (format) {
    case HistoryFormat::json: return history_json(history);
    case HistoryFormat::markdown: return history_markdown(history);
    case HistoryFormat::csv: return history_csv(history);
    case HistoryFormat::html: return history_page(history, arguments.typed_command());
    case HistoryFormat::text: break;
  }
  return history_text(history, Palette::of(stdout));
}

/// Why the lack of a finding would prove nothing.
void note_gaps(const MachineHistory& machine, std::vector<std::string>& errors) {
  const RunDigest& latest = machine.runs.back();
  const std::size_t related = machine.runs_like_the_latest();
  if (related < MachineHistory::least_runs) {
    errors.push_back(fmt::format(
        "--fail-recent needs {} runs with the machine and cells of the latest, {}, and has {}",
        MachineHistory::least_runs, latest.folder, related));
  }
  if (!latest.finished ||
      std::ranges::count(latest.entries, Status::ok, &RunDigest::Entry::status) == 0) {
    errors.push_back(fmt::format("the latest run, {}, {}", latest.folder,
                                 latest.finished ? "has no times" : "is unfinished"));
  }
}

int history(const Arguments& arguments) {
  const auto format = arguments.format<HistoryFormat>();
  const double threshold = arguments.share("--threshold");
  const std::size_t recent =
      arguments.has("--fail-recent") ? arguments.count("--fail-recent", 1, 1'000'000) : 0;
  std::vector<RunDigest> runs;
  std::vector<std::string> errors;
  const std::vector<std::string>& named = arguments.values.at("DIR");
  for (Reading& reading : read_runs(find_runs(named), named)) {
    if (!reading.run) {
      errors.push_back("left out: " + reading.trouble);
      continue;
    }
    if (!reading.trouble.empty()) warn(reading.trouble);
    runs.push_back(std::move(*reading.run));
  }

  // One damaged run does not hide the others, but it is no success either.
  bool finding = false;
  if (!runs.empty()) {
    keep_chosen_backends(runs, arguments);
    const History found = history_of(std::move(runs), threshold);
    fmt::print("{}", render_history(found, format, arguments));
    flush_output();
    if (const auto first = found.recent_finding(recent)) {
      inform(
          fmt::format("--fail-recent: {} confirms a step up, or has a failure, in {}. If that cell "
                      "is no longer measured, move its runs away.",
                      first->folder, first->cell));
      finding = true;
    }
    if (recent > 0) note_gaps(found.latest_machine(), errors);
  }
  for (const std::string& error : errors) complain(error);
  if (finding) return exit_finding;
  return errors.empty() ? exit_ok : exit_bad_input;
}

}  // namespace

Command history_command() {
  return {"history", "Follow each cell over many stored runs, and find its steps and drifts",
          "Example: uniqbench history results/local --backend auto",
          with_format_parameters<HistoryFormat>(
              {{"DIR", "DIR", "Runs, or folders that hold them", "", Parameter::Use::one_or_more},
               backend_patterns(),
               {"--threshold", "SHARE", "The least step or drift that counts", "0.1"},
               {"--fail-recent", "RUNS",
                "Exit 1 if a cell fails, or confirms a step up, in so many of its latest runs"}}),
          history};
}

}  // namespace uniqbench

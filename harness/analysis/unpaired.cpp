#include "analysis/unpaired.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <set>

#include "analysis/run_noise.hpp"
#include "store/differences.hpp"

namespace uniqbench {
namespace {

constexpr std::size_t least_stored_rounds = 5;
constexpr std::string_view other_keys = "the two runs had different keys";
constexpr std::string_view other_machine = "the two runs had different machines";
constexpr std::string_view other_method = "the two runs were timed by different methods";
constexpr std::string_view no_control = "a run has no floor here, so the noise is not known";

Cell absent(Cell cell) {
  return {std::move(cell.backend),
          std::move(cell.workload),
          cell.settings,
          {Status::unavailable, "the run has no such cell"}};
}

/// Judges the cells of one pair of runs.
class CellJudge {
 public:
  CellJudge(const StoredRun& baseline, const StoredRun& candidate, const UnpairedOptions& options,
            const Thresholds& thresholds)
      : noise(baseline.cells, candidate.cells),
        machines_differ(!options.across_machines &&
                        hardware_key(baseline.manifest) != hardware_key(candidate.manifest)),
        methods_differ(method_of(baseline.manifest) != method_of(candidate.manifest)),
        margin_(std::log1p(options.margin)),
        thresholds_(thresholds) {
    std::map<std::string, std::string> changed;
    std::ranges::set_symmetric_difference(baseline.manifest.input_hashes,
                                          candidate.manifest.input_hashes,
                                          std::inserter(changed, changed.end()));
    for (const auto& [workload, hash] : changed) changed_inputs_.insert(workload);
  }

  ComparedCell operator()(const Cell& before, const Cell& after) const {
    ComparedCell cell = compare_statuses(before, after);
    if (cell.verdict != Verdict::inconclusive) return cell;
    cell.reason = why_not_comparable(before, after);
    const bool comparable = cell.reason.empty();

    Interval time = log_ratio_of(before.outcome.samples_ns, after.outcome.samples_ns);
    if (const auto moved = noise.of(after); moved && comparable) {
      time.low -= *moved + margin_;
      time.high += *moved + margin_;
    } else {
      time = unbounded(time.estimate);
      if (comparable) cell.reason = no_control;
    }
    cell.set_changes(time_change(time, thresholds_), memory_of(before, after, comparable));
    return cell;
  }

  RunNoise noise;
  bool machines_differ;
  bool methods_differ;

 private:
  std::string_view why_not_comparable(const Cell& before, const Cell& after) const {
    if (machines_differ) return other_machine;
    if (methods_differ) return other_method;
    // A cell's hash covers only its first input, so for a stream the files' hashes are compared
    // too.
    if (before.workload.hash != after.workload.hash ||
        (after.workload.calls && changed_inputs_.contains(after.workload.id))) {
      return other_keys;
    }
    const std::size_t rounds =
        std::min(before.outcome.samples_ns.size(), after.outcome.samples_ns.size());
    return rounds < least_stored_rounds ? too_few_rounds : "";
  }

  std::optional<Change> memory_of(const Cell& before, const Cell& after, bool comparable) const {
    const auto earlier = before.outcome.memory.headline();
    const auto later = after.outcome.memory.headline();
    if (!earlier || !later) return std::nullopt;
    const double rise = static_cast<double>(*later) - static_cast<double>(*earlier);
    return memory_change(comparable ? Interval{rise, rise, rise} : unbounded(rise),
                         static_cast<double>(*earlier), thresholds_);
  }

  double margin_;
  Thresholds thresholds_;
  std::set<std::string> changed_inputs_;
};

void note_inconclusive(Comparison& comparison, const RunNoise& noise) {
  const std::size_t count = comparison.count(Verdict::inconclusive);
  if (count == 0) return;
  comparison.notes.push_back(fmt::format(
      "these two runs cannot settle {}. The floor, which runs no backend's code, varied by about "
      "{:.0f}% within and between them. This command times both builds in turns, so that such "
      "noise cancels: uniqbench ab CONFIG --baseline OLD_PROGRAM --candidate NEW_PROGRAM",
      counted(count, "cell"), 100 * std::expm1(noise.shared())));
}

}  // namespace

void compare_runs(const StoredRun& baseline, const StoredRun& candidate,
                  const UnpairedOptions& options, Comparison& comparison) {
  const Manifest& before = baseline.manifest;
  const Manifest& after = candidate.manifest;
  const CellJudge judge(baseline, candidate, options, comparison.thresholds);
  comparison.paired = false;
  comparison.name = after.config.name();
  comparison.baseline = with_commit(baseline.folder.string(), before.commit());
  comparison.candidate = with_commit(candidate.folder.string(), after.commit());
  comparison.machine = describe_machine(before.machine);
  if (hardware_key(before) != hardware_key(after)) {
    comparison.machine += "; then " + describe_machine(after.machine);
  }
  comparison.differences = differences_of_setup(before, after);

  std::map<std::string, const Cell*> unmatched;
  for (const Cell& cell : candidate.cells) unmatched[cell.id()] = &cell;
  for (const Cell& cell : baseline.cells) {
    const auto match = unmatched.extract(cell.id());
    ComparedCell& compared =
        comparison.cells.emplace_back(judge(cell, match ? *match.mapped() : absent(cell)));
    // Another machine may simply lack the GPU or the library.
    const bool excused = options.allow_missing || judge.machines_differ;
    if (excused && compared.verdict == Verdict::failed &&
        is_skip(compared.candidate.outcome.status)) {
      compared.verdict = Verdict::removed;
    }
  }
  for (const Cell& cell : candidate.cells) {
    if (unmatched.contains(cell.id())) {
      comparison.cells.push_back(compare_statuses(absent(cell), cell));
    }
  }

  for (const StoredRun* run : {&baseline, &candidate}) {
    if (!run->unfinished.empty()) comparison.problems.push_back(run->unfinished);
  }
  if (judge.methods_differ) {
    comparison.problems.push_back(
        fmt::format("{}, with {} and then with {}; measure the baseline again", other_method,
                    method_of(before), method_of(after)));
  }
  if (judge.machines_differ) {
    comparison.problems.push_back(
        fmt::format("{}; --across-machines gives verdicts all the same", other_machine));
  }
  if (const auto count = std::ranges::count(comparison.cells, other_keys, &ComparedCell::reason)) {
    comparison.problems.push_back(fmt::format("{} in {}; use one seed and the same files",
                                              other_keys, counted(count, "cell")));
  }
  comparison.note_problems(fmt::format("each needs {}", least_stored_rounds));
  note_inconclusive(comparison, judge.noise);
}

}  // namespace uniqbench

#include "analysis/history.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "model/quantile.hpp"
#include "store/differences.hpp"

namespace uniqbench {
namespace {

/// A shorter series may look steady by luck, so its noise is taken to be at least the median noise
/// of its machine's cells.
constexpr std::size_t runs_for_own_noise = 30;
/// How many runs on each side of a step are used to judge the floor.
constexpr std::size_t floor_runs = 5;

std::vector<CellHistory> cell_histories_of(const std::vector<RunDigest>& runs) {
  std::vector<CellHistory> cells;
  std::unordered_map<std::string, std::size_t> index_of;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    for (const RunDigest::Measurement& entry : runs[run].measurements) {
      if (entry.status == Status::outpaced) continue;
      if (is_skip(entry.status) && !index_of.contains(entry.id)) continue;
      const auto [known, added] = index_of.try_emplace(entry.id, cells.size());
      if (added) cells.push_back({entry.id});
      CellHistory& cell = cells[known->second];
      if (entry.status == Status::ok) {
        cell.runs.push_back(run);
        cell.log_ns.push_back(std::log(entry.median_ns));
        cell.floors_ns.push_back(entry.floor_ns);
        cell.failure.reset();
      } else {
        cell.failure = {entry.status, cell.failure ? cell.failure->since : run, run};
      }
    }
  }
  return cells;
}

/// The median floor, as a logarithm, over the cell's runs from `begin` to `end` that have one.
std::optional<double> log_floor(const CellHistory& cell, std::size_t begin, std::size_t end) {
  std::vector<double> floors;
  for (std::size_t i = begin; i < std::min(end, cell.floors_ns.size()); ++i) {
    if (const auto& floor = cell.floors_ns[i]) floors.push_back(std::log(*floor));
  }
  return floors.empty() ? std::nullopt : std::optional(median(floors));
}

/// The floor runs no backend's code, so if it made the same step, the machine changed speed. This
/// asks whether the floor's level moved in the step's direction; RunNoise instead bounds its spread
/// in both directions.
bool floor_explains(const TrendChange& step, const CellHistory& cell, double threshold) {
  const auto before = log_floor(cell, step.after - std::min(step.after, floor_runs), step.after);
  const auto after = log_floor(cell, step.after, step.after + floor_runs);
  if (!before || !after) return false;
  const double beyond_floor = (step.to - step.from) - (*after - *before);
  return (step.to > step.from ? beyond_floor : -beyond_floor) <= threshold;
}

void add_trend_changes(std::vector<CellHistory>& cells, double threshold) {
  if (cells.empty()) return;
  std::vector<double> noises(cells.size());
  std::ranges::transform(cells, noises.begin(), noise_of, &CellHistory::log_ns);
  const double usual = median(noises);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    CellHistory& cell = cells[i];
    const double noise = std::max(noises[i], cell.runs.size() < runs_for_own_noise ? usual : 0);
    cell.changes = find_trend_changes(cell.log_ns, noise, std::log1p(threshold), cells.size());
    for (TrendChange& change : cell.changes) {
      change.with_floor =
          change.kind == TrendKind::step && floor_explains(change, cell, std::log1p(threshold));
      change.confirmed = change.confirmed && !change.with_floor;
      change.before = cell.runs[change.before];
      change.after = cell.runs[change.after];
    }
  }
}

/// The runs that confirm a step up, or have a failure that still stands.
std::vector<std::size_t> runs_with_findings(const CellHistory& cell) {
  std::vector<std::size_t> runs;
  if (cell.failure) runs.push_back(cell.failure->latest);
  for (const TrendChange& change : cell.changes) {
    const bool rise = change.kind == TrendKind::step && change.to > change.from;
    if (rise && change.confirmed) {
      runs.push_back(*std::ranges::upper_bound(cell.runs, change.after));
    }
  }
  return runs;
}

/// Whether the `later` run supersedes `run` for this cell: either it has the cell, or its config is
/// an edited version that dropped the cell. A run of another config, or of only part of this one,
/// does not.
bool follows_up(const RunDigest& later, const RunDigest& run, const std::string& cell) {
  if (std::ranges::count(later.measurements, cell, &RunDigest::Measurement::id) > 0) return true;
  return later.manifest.config.name() == run.manifest.config.name() &&
         later.manifest.config != run.manifest.config;
}

bool is_among_latest(const RunDigest& run, const std::string& cell, std::size_t runs,
                     const History& history) {
  std::size_t later = 0;
  for (const MachineHistory& machine : history.machines) {
    for (auto other = machine.runs.rbegin();
         later < runs && other != machine.runs.rend() && other->started > run.started; ++other) {
      later += follows_up(*other, run, cell) ? 1 : 0;
    }
  }
  return later < runs;
}

}  // namespace

RunDigest::RunDigest(const StoredRun& run)
    : folder(run.folder.string()),
      started(run.manifest.started),
      finished(run.unfinished.empty()),
      manifest(run.manifest) {
  for (const Cell& cell : run.cells) {
    const Outcome& outcome = cell.outcome;
    measurements.push_back({cell.id(), outcome.status,
                            outcome.status == Status::ok ? median(outcome.samples_ns) : 0,
                            cell.floor_ns});
  }
}

std::size_t MachineHistory::runs_like_the_latest() const {
  std::unordered_set<std::string_view> ids;
  for (const RunDigest::Measurement& entry : runs.back().measurements) ids.insert(entry.id);
  return std::ranges::count_if(runs, [&](const RunDigest& run) {
    return std::ranges::any_of(run.measurements,
                               [&](const auto& entry) { return ids.contains(entry.id); });
  });
}

std::optional<History::Finding> History::recent_finding(std::size_t runs) const {
  for (const MachineHistory& machine : machines) {
    for (const CellHistory& cell : machine.cells) {
      for (const std::size_t index : runs_with_findings(cell)) {
        const RunDigest& run = machine.runs[index];
        if (!is_among_latest(run, cell.id, runs, *this)) continue;
        return Finding{run.folder, cell.id, cell.failure && cell.failure->latest == index};
      }
    }
  }
  return std::nullopt;
}

const MachineHistory& History::latest_machine() const {
  return *std::ranges::max_element(
      machines, {}, [](const MachineHistory& machine) { return machine.runs.back().started; });
}

History history_of(std::vector<RunDigest> runs, double threshold) {
  std::ranges::stable_sort(runs, {}, &RunDigest::started);
  History history{threshold, {}};
  std::map<std::string, std::size_t> index_of;
  for (RunDigest& run : runs) {
    const auto [known, added] = index_of.try_emplace(
        hardware_key(run.manifest) + method_of(run.manifest), history.machines.size());
    if (added) history.machines.emplace_back();
    history.machines[known->second].runs.push_back(std::move(run));
  }
  for (MachineHistory& machine : history.machines) {
    machine.cells = cell_histories_of(machine.runs);
    add_trend_changes(machine.cells, threshold);
  }
  return history;
}

}  // namespace uniqbench

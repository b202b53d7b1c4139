#include "analysis/history.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "common/quantile.hpp"
#include "store/machine.hpp"
#include "store/manifest.hpp"

namespace uniqbench {
namespace {

/// A shorter series may look steady by luck, so it is given at least its machine's usual noise.
constexpr std::size_t runs_for_own_noise = 30;

std::vector<Track> tracks_of(const std::vector<RunDigest>& runs) {
  std::vector<Track> tracks;
  std::unordered_map<std::string, std::size_t> index_of;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    for (const RunDigest::Entry& entry : runs[run].entries) {
      if (entry.status == Status::outpaced) continue;
      if (is_skip(entry.status) && !index_of.contains(entry.id)) continue;
      const auto [known, added] = index_of.try_emplace(entry.id, tracks.size());
      if (added) tracks.push_back({entry.id});
      Track& track = tracks[known->second];
      if (entry.status == Status::ok) {
        track.runs.push_back(run);
        track.log_ns.push_back(std::log(entry.median_ns));
        track.failure.reset();
      } else {
        track.failure = {entry.status, track.failure ? track.failure->since : run, run};
      }
    }
  }
  return tracks;
}

void add_shifts(std::vector<Track>& tracks, double threshold) {
  if (tracks.empty()) return;
  std::vector<double> noises(tracks.size());
  std::ranges::transform(tracks, noises.begin(), noise_of, &Track::log_ns);
  const double usual = median(noises);
  for (std::size_t i = 0; i < tracks.size(); ++i) {
    Track& track = tracks[i];
    const double noise = std::max(noises[i], track.runs.size() < runs_for_own_noise ? usual : 0);
    track.shifts = find_shifts(track.log_ns, noise, std::log1p(threshold), tracks.size());
    for (Shift& shift : track.shifts) {
      shift.before = track.runs[shift.before];
      shift.after = track.runs[shift.after];
    }
  }
}

/// The runs that confirm a step up, or have a failure that still stands.
std::vector<std::size_t> runs_with_findings(const Track& track) {
  std::vector<std::size_t> runs;
  if (track.failure) runs.push_back(track.failure->latest);
  for (const Shift& shift : track.shifts) {
    const bool rise = shift.kind == ShiftKind::step && shift.to > shift.from;
    if (rise && shift.confirmed) runs.push_back(*std::ranges::upper_bound(track.runs, shift.after));
  }
  return runs;
}

/// It has the cell, or its config is an edit that dropped the cell. A run of another config, or of
/// a part of this one, says nothing about it.
bool follows_up(const RunDigest& later, const RunDigest& run, const std::string& cell) {
  if (std::ranges::count(later.entries, cell, &RunDigest::Entry::id) > 0) return true;
  return text_at(*later.manifest, "/config/name") == text_at(*run.manifest, "/config/name") &&
         later.manifest->value("config", Json()) != run.manifest->value("config", Json());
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
      started(text_at(*run.manifest, "/started")),
      finished(run.unfinished.empty()),
      manifest(run.manifest) {
  for (const Cell& cell : run.cells) {
    const Outcome& outcome = cell.outcome;
    entries.push_back(
        {cell.id(), outcome.status, outcome.status == Status::ok ? median(outcome.samples_ns) : 0});
  }
}

std::size_t MachineHistory::runs_like_the_latest() const {
  std::unordered_set<std::string_view> ids;
  for (const RunDigest::Entry& entry : runs.back().entries) ids.insert(entry.id);
  return std::ranges::count_if(runs, [&](const RunDigest& run) {
    return std::ranges::any_of(run.entries,
                               [&](const auto& entry) { return ids.contains(entry.id); });
  });
}

std::optional<History::Finding> History::recent_finding(std::size_t runs) const {
  for (const MachineHistory& machine : machines) {
    for (const Track& track : machine.tracks) {
      for (const std::size_t place : runs_with_findings(track)) {
        const RunDigest& run = machine.runs[place];
        if (is_among_latest(run, track.id, runs, *this)) return Finding{run.folder, track.id};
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
    const auto [known, added] =
        index_of.try_emplace(machine_key(*run.manifest), history.machines.size());
    if (added) history.machines.emplace_back();
    history.machines[known->second].runs.push_back(std::move(run));
  }
  for (MachineHistory& machine : history.machines) {
    machine.tracks = tracks_of(machine.runs);
    add_shifts(machine.tracks, threshold);
  }
  return history;
}

}  // namespace uniqbench

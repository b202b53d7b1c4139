#include "report/history_formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "common/json.hpp"
#include "common/quantile.hpp"
#include "report/csv.hpp"
#include "report/escapes.hpp"
#include "report/labels.hpp"
#include "store/machine.hpp"
#include "store/manifest.hpp"

namespace uniqbench {
namespace {

constexpr int history_schema_version = 1;
constexpr std::size_t spark_width = 24;

std::string run_text(const RunDigest& run) { return with_commit(run.folder, *run.manifest); }

std::vector<Difference> differences_at(const Shift& shift, const MachineHistory& machine) {
  return differences_of_setup(*machine.runs[shift.before].manifest,
                              *machine.runs[shift.after].manifest);
}

std::string bars_of(const Track& track, const MachineHistory& machine, double threshold) {
  std::vector<std::optional<double>> by_run(machine.runs.size());
  for (std::size_t i = 0; i < track.runs.size(); ++i) by_run[track.runs[i]] = track.log_ns[i];
  return sparkline(by_run, spark_width, 4 * std::log1p(threshold));
}

std::string latest_text(const Track& track) {
  return track.failure ? "-" : time_text(std::exp(track.log_ns.back()));
}

Json run_json(const RunDigest& run) {
  const std::string commit = text_at(*run.manifest, "/build/commit");
  return {{"folder", run.folder},
          {"started", run.started},
          {"commit", null_unless(!commit.empty(), commit)}};
}

/// Without the digits that the logarithm disturbed.
double nanoseconds(double log_ns) { return std::round(std::exp(log_ns) * 1e3) / 1e3; }

Json track_json(const Track& track, const MachineHistory& machine) {
  Json shifts = Json::array();
  for (const Shift& shift : track.shifts) {
    shifts.push_back({{"kind", name_of(shift.kind)},
                      {"confirmed", shift.confirmed},
                      {"ratio", std::exp(shift.to - shift.from)},
                      {"from_ns", nanoseconds(shift.from)},
                      {"to_ns", nanoseconds(shift.to)},
                      {"before", run_json(machine.runs[shift.before])},
                      {"after", run_json(machine.runs[shift.after])},
                      {"differences", to_json(differences_at(shift, machine))}});
  }
  Json failure;
  if (track.failure) {
    failure = {{"status", name_of(track.failure->status)},
               {"since", run_json(machine.runs[track.failure->since])}};
  }
  return {{"id", track.id},
          {"changes", shifts},
          {"failure", failure},
          {"median_ns", times_by_run(track, machine)}};
}

}  // namespace

std::string machine_title(const MachineHistory& machine) {
  return fmt::format("{}: {}, {} to {}", describe_machine(*machine.runs.back().manifest),
                     counted(machine.runs.size(), "run"),
                     machine.runs.front().started.substr(0, 10),
                     machine.runs.back().started.substr(0, 10));
}

std::string machine_summary(const MachineHistory& machine, double threshold) {
  if (machine.runs.size() < MachineHistory::least_runs) {
    return fmt::format("Too few runs to find changes reliably: that takes {}.",
                       MachineHistory::least_runs);
  }
  std::array<std::size_t, names<ShiftKind>.size()> counts{};
  std::size_t unconfirmed = 0;
  for (const Track& track : machine.tracks) {
    for (const Shift& shift : track.shifts) {
      ++counts.at(static_cast<std::size_t>(shift.kind));
      unconfirmed += shift.confirmed ? 0 : 1;
    }
  }
  return fmt::format("{}{} and {} of over {:g}%, in {}.", counted(counts[0], "step"),
                     unconfirmed > 0 ? fmt::format(" ({} unconfirmed)", unconfirmed) : "",
                     counted(counts[1], "drift"), 100 * threshold,
                     counted(machine.tracks.size(), "cell"));
}

std::vector<std::string> events_of(const Track& track, const MachineHistory& machine) {
  std::vector<std::string> events;
  for (const Shift& shift : track.shifts) {
    std::string& text = events.emplace_back(fmt::format(
        "{}{} of {}, {} to {}, between {} and {}", shift.confirmed ? "" : "unconfirmed ",
        name_of(shift.kind), change_text(shift.to - shift.from), time_text(std::exp(shift.from)),
        time_text(std::exp(shift.to)), run_text(machine.runs[shift.before]),
        run_text(machine.runs[shift.after])));
    for (const Difference& difference : differences_at(shift, machine)) {
      text += "; " + difference.text();
    }
  }
  if (track.failure) {
    events.push_back(fmt::format("{} since {}", name_of(track.failure->status),
                                 run_text(machine.runs[track.failure->since])));
  }
  return events;
}

std::vector<const Track*> sorted_tracks(const MachineHistory& machine, bool eventful_first) {
  std::vector<const Track*> tracks(machine.tracks.size());
  std::ranges::transform(machine.tracks, tracks.begin(), [](const Track& track) { return &track; });
  std::ranges::stable_sort(tracks, {}, [&](const Track* track) {
    return (track->failure || !track->shifts.empty()) != eventful_first;
  });
  return tracks;
}

Json times_by_run(const Track& track, const MachineHistory& machine) {
  Json times(machine.runs.size(), Json());
  for (std::size_t i = 0; i < track.runs.size(); ++i) {
    times[track.runs[i]] = nanoseconds(track.log_ns[i]);
  }
  return times;
}

std::string sparkline(const std::vector<std::optional<double>>& values, std::size_t width,
                      double least_range) {
  constexpr std::array bars{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  std::vector<std::optional<double>> heights(std::min(width, values.size()));
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  const auto start = [&](std::size_t bar) { return bar * values.size() / heights.size(); };
  for (std::size_t bar = 0; bar < heights.size(); ++bar) {
    std::vector<double> known;
    for (std::size_t i = start(bar); i < start(bar + 1); ++i) {
      if (values[i]) known.push_back(*values[i]);
    }
    if (known.empty()) continue;
    heights[bar] = median(known);
    low = std::min(low, *heights[bar]);
    high = std::max(high, *heights[bar]);
  }
  const double range = std::max(high - low, least_range);
  const double scale = range > 0 ? (bars.size() - 1) / range : 0;
  std::string line;
  for (const auto& height : heights) {
    line += height ? bars.at(std::lround((*height - low) * scale)) : "·";
  }
  return line;
}

std::string history_text(const History& history, const Palette& paint) {
  std::string text;
  for (const MachineHistory& machine : history.machines) {
    text += (text.empty() ? "" : "\n") + paint(Style::bold, wrap(machine_title(machine)));
    // A terminal leaves the end in sight.
    for (const Track* track : sorted_tracks(machine, /*eventful_first=*/false)) {
      text += fmt::format("  {} {:>8}  {}\n", bars_of(*track, machine, history.threshold),
                          latest_text(*track), printable(track->id));
      for (const std::string& event : events_of(*track, machine)) {
        text += paint(Style::bold, wrap(event, 6, 8));
      }
    }
    text += wrap(machine_summary(machine, history.threshold));
  }
  return text;
}

std::string history_markdown(const History& history) {
  std::string text;
  for (const MachineHistory& machine : history.machines) {
    text += fmt::format(
        "### uniqbench on {}\n\n{}\n\n| Cell | Trend | Latest | Changes |\n|---|---|--:|---|\n",
        markdown_text(machine_title(machine)), machine_summary(machine, history.threshold));
    for (const Track* track : sorted_tracks(machine, /*eventful_first=*/true)) {
      std::string events;
      for (const std::string& event : events_of(*track, machine)) {
        events += (events.empty() ? "" : "<br>") + markdown_text(event);
      }
      text += fmt::format("| {} | {} | {} | {} |\n", markdown_text(track->id),
                          bars_of(*track, machine, history.threshold), latest_text(*track), events);
    }
    text += "\n";
  }
  return text;
}

std::string history_json(const History& history) {
  Json machines = Json::array();
  for (const MachineHistory& machine : history.machines) {
    Json runs = Json::array();
    for (const RunDigest& run : machine.runs) runs.push_back(run_json(run));
    Json cells = Json::array();
    for (const Track& track : machine.tracks) cells.push_back(track_json(track, machine));
    machines.push_back({{"machine", describe_machine(*machine.runs.back().manifest)},
                        {"runs", std::move(runs)},
                        {"cells", std::move(cells)}});
  }
  return json_text({{"schema_version", history_schema_version},
                    {"threshold", history.threshold},
                    {"machines", std::move(machines)}});
}

std::string history_csv(const History& history) {
  Csv csv({"machine", "started", "commit", "folder", "id", "status", "median_ns"});
  for (const MachineHistory& machine : history.machines) {
    for (const RunDigest& run : machine.runs) {
      Json row = run_json(run);
      row["machine"] = describe_machine(*run.manifest);
      for (const RunDigest::Entry& entry : run.entries) {
        row["id"] = entry.id;
        row["status"] = name_of(entry.status);
        row["median_ns"] = null_unless(entry.status == Status::ok, entry.median_ns);
        csv.add(row);
      }
    }
  }
  return csv.text();
}

}  // namespace uniqbench

#include "report/history_formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "model/json.hpp"
#include "model/quantile.hpp"
#include "report/csv.hpp"
#include "report/escapes.hpp"
#include "report/labels.hpp"
#include "store/differences.hpp"

namespace uniqbench {
namespace {

constexpr int history_schema_version = 1;
constexpr std::size_t spark_width = 24;

std::string run_text(const RunDigest& run) {
  return with_commit(run.folder, run.manifest.commit());
}

std::vector<Difference> differences_at(const TrendChange& change, const MachineHistory& machine) {
  return differences_of_setup(machine.runs[change.before].manifest,
                              machine.runs[change.after].manifest);
}

std::string bars_of(const CellHistory& cell, const MachineHistory& machine, double threshold) {
  std::vector<std::optional<double>> by_run(machine.runs.size());
  for (std::size_t i = 0; i < cell.runs.size(); ++i) by_run[cell.runs[i]] = cell.log_ns[i];
  return sparkline(by_run, spark_width, 4 * std::log1p(threshold));
}

std::string latest_text(const CellHistory& cell) {
  return cell.failure ? "-" : time_text(std::exp(cell.log_ns.back()));
}

Json run_json(const RunDigest& run) {
  return {{"folder", run.folder},
          {"started", run.started},
          {"commit", null_if_empty(run.manifest.commit().id)}};
}

/// Undoes the logarithm, and rounds away the error that it introduced.
double nanoseconds(double log_ns) { return std::round(std::exp(log_ns) * 1e3) / 1e3; }

Json cell_history_json(const CellHistory& cell, const MachineHistory& machine) {
  Json changes = Json::array();
  for (const TrendChange& change : cell.changes) {
    changes.push_back({{"kind", name_of(change.kind)},
                       {"confirmed", change.confirmed},
                       {"with_floor", change.with_floor},
                       {"ratio", std::exp(change.to - change.from)},
                       {"from_ns", nanoseconds(change.from)},
                       {"to_ns", nanoseconds(change.to)},
                       {"before", run_json(machine.runs[change.before])},
                       {"after", run_json(machine.runs[change.after])},
                       {"differences", to_json(differences_at(change, machine))}});
  }
  Json failure;
  if (cell.failure) {
    failure = {{"status", name_of(cell.failure->status)},
               {"since", run_json(machine.runs[cell.failure->since])}};
  }
  return {{"id", cell.id},
          {"changes", changes},
          {"failure", failure},
          {"median_ns", times_by_run(cell, machine)}};
}

}  // namespace

std::string machine_title(const MachineHistory& machine) {
  return fmt::format(
      "{}: {} with {}, {} to {}", describe_machine(machine.runs.back().manifest.machine),
      counted(machine.runs.size(), "run"), method_of(machine.runs.back().manifest),
      machine.runs.front().started.substr(0, 10), machine.runs.back().started.substr(0, 10));
}

std::string machine_summary(const MachineHistory& machine, double threshold) {
  if (machine.runs.size() < MachineHistory::least_runs) {
    return fmt::format("Too few runs to find changes reliably: that takes {}.",
                       MachineHistory::least_runs);
  }
  std::array<std::size_t, names<TrendKind>.size()> counts{};
  std::size_t unconfirmed = 0;
  for (const CellHistory& cell : machine.cells) {
    for (const TrendChange& change : cell.changes) {
      ++counts.at(static_cast<std::size_t>(change.kind));
      unconfirmed += change.confirmed ? 0 : 1;
    }
  }
  return fmt::format("{}{} and {} of over {:g}%, in {}.", counted(counts[0], "step"),
                     unconfirmed > 0 ? fmt::format(" ({} unconfirmed)", unconfirmed) : "",
                     counted(counts[1], "drift"), 100 * threshold,
                     counted(machine.cells.size(), "cell"));
}

std::vector<std::string> events_of(const CellHistory& cell, const MachineHistory& machine) {
  std::vector<std::string> events;
  for (const TrendChange& change : cell.changes) {
    std::string& text = events.emplace_back(fmt::format(
        "{}{} of {}, {} to {}, between {} and {}", change.confirmed ? "" : "unconfirmed ",
        name_of(change.kind), change_text(change.to - change.from),
        time_text(std::exp(change.from)), time_text(std::exp(change.to)),
        run_text(machine.runs[change.before]), run_text(machine.runs[change.after])));
    if (change.with_floor) text += "; the floor moved with it, so the machine changed speed";
    for (const Difference& difference : differences_at(change, machine)) {
      text += "; " + difference.text();
    }
  }
  if (cell.failure) {
    events.push_back(fmt::format("{} since {}", name_of(cell.failure->status),
                                 run_text(machine.runs[cell.failure->since])));
  }
  return events;
}

std::vector<const CellHistory*> sorted_cells(const MachineHistory& machine, bool eventful_first) {
  std::vector<const CellHistory*> cells(machine.cells.size());
  std::ranges::transform(machine.cells, cells.begin(),
                         [](const CellHistory& cell) { return &cell; });
  std::ranges::stable_sort(cells, {}, [&](const CellHistory* cell) {
    return (cell->failure || !cell->changes.empty()) != eventful_first;
  });
  return cells;
}

Json times_by_run(const CellHistory& cell, const MachineHistory& machine) {
  Json times(machine.runs.size(), Json());
  for (std::size_t i = 0; i < cell.runs.size(); ++i) {
    times[cell.runs[i]] = nanoseconds(cell.log_ns[i]);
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
    // Cells with changes come last, because the end of the output stays visible in a terminal.
    for (const CellHistory* cell : sorted_cells(machine, /*eventful_first=*/false)) {
      text += fmt::format("  {} {:>8}  {}\n", bars_of(*cell, machine, history.threshold),
                          latest_text(*cell), printable(cell->id));
      for (const std::string& event : events_of(*cell, machine)) {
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
    for (const CellHistory* cell : sorted_cells(machine, /*eventful_first=*/true)) {
      std::string events;
      for (const std::string& event : events_of(*cell, machine)) {
        events += (events.empty() ? "" : "<br>") + markdown_text(event);
      }
      text += fmt::format("| {} | {} | {} | {} |\n", markdown_text(cell->id),
                          bars_of(*cell, machine, history.threshold), latest_text(*cell), events);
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
    for (const CellHistory& cell : machine.cells) cells.push_back(cell_history_json(cell, machine));
    machines.push_back({{"machine", describe_machine(machine.runs.back().manifest.machine)},
                        {"method", method_of(machine.runs.back().manifest)},
                        {"runs", std::move(runs)},
                        {"cells", std::move(cells)}});
  }
  return json_text({{"schema_version", history_schema_version},
                    {"threshold", history.threshold},
                    {"machines", std::move(machines)}});
}

std::string history_csv(const History& history) {
  Csv csv({"machine", "started", "commit", "folder", "id", "status", "median_ns", "method"});
  for (const MachineHistory& machine : history.machines) {
    for (const RunDigest& run : machine.runs) {
      Json row = run_json(run);
      row["machine"] = describe_machine(run.manifest.machine);
      row["method"] = method_of(run.manifest);
      for (const RunDigest::Measurement& entry : run.measurements) {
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

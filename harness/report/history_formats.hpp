// The result of `history`, in each format. docs/results.md describes the fields.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/history.hpp"
#include "report/terminal.hpp"

namespace uniqbench {

std::string history_text(const History& history, const Palette& paint);
std::string history_markdown(const History& history);
std::string history_json(const History& history);
/// A row for each cell in each run.
std::string history_csv(const History& history);

// The HTML page uses these too.
std::string machine_title(const MachineHistory& machine);
std::string machine_summary(const MachineHistory& machine, double threshold);
/// A sentence for each step or drift, and then one for a failure.
std::vector<std::string> events_of(const CellHistory& cell, const MachineHistory& machine);
std::vector<const CellHistory*> sorted_cells(const MachineHistory& machine, bool eventful_first);
/// The cell's time in each of the machine's runs, or null where it has none.
Json times_by_run(const CellHistory& cell, const MachineHistory& machine);

/// At most `width` bars, each the median of its share of `values`, or a dot if that is all gaps.
/// The lowest and the highest bar are at least `least_range` apart, so that noise stays flat.
std::string sparkline(const std::vector<std::optional<double>>& values, std::size_t width,
                      double least_range);

}  // namespace uniqbench

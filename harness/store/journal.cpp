#include "store/journal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "os/lines.hpp"

namespace uniqbench {
namespace {

/// Calls `take(cell, lines)` for each cell. `lines` is the cell's line, with any blank lines before
/// it.
template <class Take>
void for_each_cell(const fs::path& journal, std::string_view text, Take take) {
  std::unordered_set<std::string> ids;
  std::size_t taken = 0;
  for (std::size_t begin = 0, end = 0, number = 1; begin < text.size(); begin = end, ++number) {
    end = std::min(text.find('\n', begin), text.size() - 1) + 1;
    const std::string_view line = text.substr(begin, end - begin);
    if (line.find_first_not_of(" \t\r\n") == std::string_view::npos) continue;
    try {
      Cell cell = cell_from_line(line);
      if (!ids.insert(cell.id()).second) throw InputError("its cell stands twice");
      take(std::move(cell), text.substr(taken, end - taken));
      taken = end;
    } catch (const InputError& error) {
      throw InputError(fmt::format(
          "{}: line {} is damaged{}: {}", journal.string(), number,
          line.ends_with('\n') ? "" : ", as by an interruption that `run --resume` would mend",
          error.what()));
    }
  }
}

}  // namespace

std::vector<Cell> read_cells(const fs::path& journal) {
  std::vector<Cell> cells;
  for_each_cell(journal, read_lines(journal, journal.string()),
                [&](Cell cell, std::string_view /*lines*/) { cells.push_back(std::move(cell)); });
  return cells;
}

std::vector<StoredScenario> read_whole_scenarios(const fs::path& journal,
                                                 std::size_t cells_per_scenario) {
  std::string text = read_lines(journal, journal.string());
  text.resize(text.rfind('\n') + 1);
  std::vector<StoredScenario> scenarios;
  StoredScenario scenario;
  for_each_cell(journal, text, [&](Cell cell, std::string_view lines) {
    if (!scenario.cells.empty() && cell.scenario_id() != scenario.cells.front().scenario_id()) {
      throw InputError("the workload before it lacks a cell");
    }
    scenario.cells.push_back(std::move(cell));
    scenario.lines += lines;
    if (scenario.cells.size() == cells_per_scenario) {
      scenarios.push_back(std::exchange(scenario, {}));
    }
  });
  return scenarios;
}

}  // namespace uniqbench

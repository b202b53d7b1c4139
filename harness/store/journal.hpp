// Reads cells.jsonl, the journal to which a run appends its cells. Both functions throw InputError
// with the number of a damaged line.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "os/files.hpp"
#include "store/cell.hpp"

namespace uniqbench {

/// Accepts the cells in any order, because other programs may have written them.
std::vector<Cell> read_cells(const fs::path& journal);

struct StoredScenario {
  std::vector<Cell> cells{};
  std::string lines{};  ///< The cells as stored, with any fields that this version does not know.
};

/// Expects each scenario's cells together, as `run` writes them. It ignores anything after the last
/// complete scenario, which is what an interrupted run leaves.
std::vector<StoredScenario> read_whole_scenarios(const fs::path& journal,
                                                 std::size_t cells_per_scenario);

}  // namespace uniqbench

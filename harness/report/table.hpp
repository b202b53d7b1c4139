// The table of a run's results, for a terminal.
#pragma once

#include <string>
#include <vector>

#include "report/terminal.hpp"
#include "store/cell.hpp"

namespace uniqbench {

struct TableOptions {
  bool all_backends = false;  ///< A row for each backend, not only for each winner.
  Palette palette{};
};

/// Who won where, the overall ranking, what was skipped and what failed. Only the commands that
/// repeat a failure may be longer than `line_width`, so that they can be copied.
std::string render_table(const std::vector<Cell>& cells, const TableOptions& options);

}  // namespace uniqbench

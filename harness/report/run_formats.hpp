// Exports one run as Markdown, CSV or Google Benchmark's JSON.
#pragma once

#include <string>
#include <vector>

#include "store/stored_run.hpp"

namespace uniqbench {

std::string run_markdown(const StoredRun& run);
std::string run_csv(const std::vector<Cell>& cells);

/// Google Benchmark's format, with a repetition for each round. It has only the cells that are ok.
/// We measure only wall time, so that is given as the CPU time too.
std::string google_benchmark_json(const std::vector<Cell>& cells, const std::string& source);

}  // namespace uniqbench

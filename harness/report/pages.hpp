// The HTML pages. Each is one file that needs no network.
#pragma once

#include <string>

#include "analysis/comparison.hpp"
#include "analysis/history.hpp"
#include "report/recommendation_formats.hpp"

namespace uniqbench {

std::string run_page(const StoredRun& run, const RecommendationReport& report);
/// Recommends from all the run's cells, under the constraints that the run was measured with.
std::string run_page(const StoredRun& run);

std::string comparison_page(const Comparison& comparison);
std::string history_page(const History& history, const std::string& command);

}  // namespace uniqbench

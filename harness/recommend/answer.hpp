// Answers a query from the cells of a run.
#pragma once

#include "os/destination.hpp"
#include "recommend/query.hpp"
#include "report/recommendation_formats.hpp"
#include "store/stored_run.hpp"

namespace uniqbench {

// A report points into its run, which must outlive it.

/// For a run that was measured for this query, so that all of its cells count.
RecommendationReport answer_from_race(const StoredRun& run, const Query& query);

/// For any stored run. The query picks its cells. Throws InputError if it has no such cells.
RecommendationReport answer_from_stored_run(const StoredRun& run, const Query& query);

/// Fits a policy to the report's decisions, if one can be fitted, and writes it.
void add_policy(RecommendationReport& report, const StoredRun& run, const Destination& destination);

}  // namespace uniqbench

// The result of `recommend`. docs/results.md describes the fields.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/policy_fit.hpp"
#include "report/terminal.hpp"
#include "store/stored_run.hpp"

namespace uniqbench {

/// A recommendation, with what its reader needs to know of the run.
struct RecommendationReport {
  Recommendation recommendation;
  std::string machine{};
  std::string run{};  ///< The run's folder.
  std::vector<std::string> notes{};
  std::optional<FittedPolicy> policy{};
  std::string policy_path{};
  std::string method{};
};

std::string recommendation_text(const RecommendationReport& report, const Palette& paint);
std::string recommendation_json(const RecommendationReport& report);

// The HTML page uses these too.
/// The answer in a sentence, and then the sentences that back it.
std::vector<std::string> answer_of(const Recommendation& recommendation);
/// Size, distinct count, skew, range and sortedness, in a sentence.
std::string profile_text(const WorkloadRecord& keys);
std::string crossover_text(const Crossover& crossover);
std::string omission_text(const Omission& omission);

}  // namespace uniqbench

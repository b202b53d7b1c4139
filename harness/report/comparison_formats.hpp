// The result of `ab` or `compare`, in each format. docs/results.md describes the fields.
#pragma once

#include <string>

#include "analysis/comparison.hpp"
#include "report/terminal.hpp"

namespace uniqbench {

// For people. Ids and commands are not wrapped, so that they can be copied.
std::string comparison_text(const Comparison& comparison, const Palette& paint);
std::string comparison_markdown(const Comparison& comparison);

// For programs.
std::string comparison_json(const Comparison& comparison);
std::string comparison_csv(const Comparison& comparison);
std::string comparison_junit(const Comparison& comparison);

/// Whether a text from `comparison_json` has an inconclusive cell whose estimated change of time is
/// above the threshold.
bool has_unproved_slowdown(const std::string& json);

/// "Failed: 1 slower, 9 same."
std::string summary_of(const Comparison& comparison);
std::string thresholds_text(const Comparison& comparison);
/// The cell's figures and its reason, in a sentence.
std::string details_of(const ComparedCell& cell);

}  // namespace uniqbench

// The explanation of a finding, in each format. The cell must have one.
#pragma once

#include <string>

#include "analysis/comparison.hpp"
#include "model/json_fwd.hpp"

namespace uniqbench {

std::string explanation_text(const ComparedCell& cell);
std::string explanation_markdown(const ComparedCell& cell);
/// For page/comparison.js.
Json explanation_page_data(const ComparedCell& cell);
/// docs/results.md describes the fields.
Json explanation_json(const Explanation& explanation);

/// A C++ name without its deeper template arguments, and cut to a length that people can read.
std::string short_function_name(std::string name);

}  // namespace uniqbench

#pragma once

#include <string>
#include <vector>

#include "analysis/policy_fit.hpp"

namespace uniqbench {

/// As uniq::Policy reads it. `origin` says in a comment where it was measured.
std::string policy_file(const FittedPolicy& policy, const std::string& origin);

/// How it did on workloads that it was not fitted to, in a sentence.
std::string held_out_text(const FittedPolicy& policy);

/// The conditions of its `measured` lines.
std::vector<std::string> measured_ranges(const FittedPolicy& policy);

}  // namespace uniqbench

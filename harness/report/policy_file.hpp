// Writes a fitted policy as a file that uniq::Policy reads, and describes it for people.
#pragma once

#include <string>
#include <vector>

#include "analysis/policy_fit.hpp"

namespace uniqbench {

/// The text of the file. `origin` becomes a comment that says where the policy was measured.
std::string policy_file(const FittedPolicy& policy, const std::string& origin);

/// How the policy did on workloads that it was not fitted to, in a sentence.
std::string held_out_text(const FittedPolicy& policy);

/// The conditions of the file's `measured` lines, which say for which calls the policy holds.
std::vector<std::string> measured_ranges(const FittedPolicy& policy);

}  // namespace uniqbench

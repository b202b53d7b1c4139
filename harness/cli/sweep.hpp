// The heart of `run`: from the steps of a plan to stored cells.
#pragma once

#include <string>

#include "config/plan.hpp"
#include "measure/abilities.hpp"
#include "store/run_folder.hpp"

namespace uniqbench {

/// Measures each step that the folder lacks, and stores it at once. A finding is repeated by
/// `command` with its cell's id added.
void run_sweep(const Plan& plan, const Abilities& abilities, RunFolder& folder,
               const std::string& command);

}  // namespace uniqbench

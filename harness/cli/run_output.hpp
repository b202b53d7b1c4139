// What the commands that store a run show: the progress while it is measured, and then its table.
#pragma once

#include <cstddef>
#include <string>

#include "cli/command.hpp"
#include "engine/stored_sweep.hpp"
#include "store/stored_run.hpp"

namespace uniqbench {

inline constexpr std::string_view default_run_parent = "results/local";

Flag all_backends_flag(bool& field);

/// The folder of --out, or else a new one in `default_run_parent`.
fs::path run_folder_for(const std::optional<std::string>& out, const Plan& plan);

/// Measures the plan in worker processes, and shows the progress on standard error.
void sweep_with_progress(const Plan& plan, const Capabilities& capabilities, RunFolder& folder,
                         const std::function<std::string(const Cell&)>& repeat_command);

std::string title_of(const std::string& name, std::size_t backends, std::size_t scenarios);

void print_table(const StoredRun& run, bool all_backends);

/// Says where the run and its page are, and returns the exit code that its cells give.
int finish_with(const StoredRun& run);

}  // namespace uniqbench

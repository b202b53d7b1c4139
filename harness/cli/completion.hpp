// Tab completion. The scripts in completions/ ask the program, so they never lag behind it.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.hpp"

namespace uniqbench {

/// The scripts call `uniqbench __complete WORD...`, with the word at the cursor last.
inline constexpr std::string_view complete_word = "__complete";

/// Prints a candidate on each line, and then "/" if the names of files are candidates too.
void print_completions(std::span<const Command> commands, const Invocation& invocation);

}  // namespace uniqbench

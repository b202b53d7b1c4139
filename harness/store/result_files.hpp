// The names of the files in a result's folder. docs/results.md describes each file.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "os/destination.hpp"

namespace uniqbench {

inline constexpr const char* manifest_file = "run.json";
inline constexpr const char* journal_file = "cells.jsonl";
inline constexpr const char* page_file = "report.html";
inline constexpr const char* comparison_file = "comparison.json";

/// If shards ran on several kinds of machine, `merge` puts each kind's run here. Numbers start
/// at 1.
std::filesystem::path machine_folder(const std::filesystem::path& merged, std::size_t number);

/// The files that a command reads from a stored run, and so must not overwrite.
std::vector<CommandInput> files_of_run(const std::filesystem::path& folder);

/// What the folder holds, as in "a run". Empty if it holds no result.
std::string result_in(const std::filesystem::path& folder);

/// Throws InputError if the folder holds a result.
void require_no_result(const std::filesystem::path& folder);

}  // namespace uniqbench

// Asks git about the repository that a folder lies in.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "os/programs.hpp"

namespace uniqbench {

/// Hooks and `git rebase --exec` set variables that would send any git command to the user's
/// working tree. A child with this setup runs in `folder` without them.
ChildSetup outside_hooks(fs::path folder);

/// What the command prints, or nothing if it fails or git is missing.
std::optional<std::string> try_git(const fs::path& folder, std::vector<std::string> words);
/// The same, but a failure throws EnvironmentError with git's message.
std::string git(const fs::path& folder, std::vector<std::string> words);

/// The full id of the commit that a branch, a tag or another revision names.
std::optional<std::string> find_commit(const fs::path& folder, const std::string& revision);
/// Whether a tracked file differs from HEAD.
bool has_uncommitted_changes(const fs::path& folder);

}  // namespace uniqbench

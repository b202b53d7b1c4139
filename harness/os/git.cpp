#include "os/git.hpp"

#include "text/errors.hpp"

namespace uniqbench {
namespace {

ChildOutput run_git(const fs::path& folder, std::vector<std::string> words) {
  words.insert(words.begin(), {"git", "--no-optional-locks"});
  return output_of(std::move(words), outside_hooks(folder));
}

}  // namespace

ChildSetup outside_hooks(fs::path folder) {
  return {.folder = std::move(folder),
          .unset = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX",
                    "GIT_OBJECT_DIRECTORY"}};
}

std::optional<std::string> try_git(const fs::path& folder, std::vector<std::string> words) {
  ChildOutput output = run_git(folder, std::move(words));
  return output.code == 0 ? std::optional(std::move(output.out)) : std::nullopt;
}

std::string git(const fs::path& folder, std::vector<std::string> words) {
  ChildOutput output = run_git(folder, std::move(words));
  if (output.code == 0) return std::move(output.out);
  throw EnvironmentError(output.code ? "git: " + output.error : "git cannot be started");
}

std::optional<std::string> find_commit(const fs::path& folder, const std::string& revision) {
  return try_git(folder,
                 {"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"});
}

bool has_uncommitted_changes(const fs::path& folder) {
  return !try_git(folder, {"status", "--porcelain", "--untracked-files=no"}).value_or("").empty();
}

}  // namespace uniqbench

#include "regress/repository.hpp"

#include <fmt/format.h>

#include <fstream>
#include <sstream>

#include "os/git.hpp"
#include "os/staged_file.hpp"
#include "text/errors.hpp"

namespace uniqbench {
namespace {

std::vector<std::string> path_query(const std::string& name) {
  return {"rev-parse", "--path-format=absolute", "--git-path", name};
}

fs::path bisect_log() { return try_git(".", path_query("BISECT_LOG")).value_or(""); }

void write_line(const fs::path& file, const std::string& text) {
  std::ofstream stream(file);
  if (!text.empty()) stream << text << '\n';
  if (!stream.flush()) throw EnvironmentError(with_errno("cannot write " + file.string()));
}

/// `git worktree` would write to the user's repository, and `git clone` would leave out the commits
/// of a shallow clone that are on no branch.
void check_out_from(const fs::path& source, const std::string& commit, const fs::path& place) {
  make_folder(place);
  git(place, {"init", "--quiet", "--template=",
              "--object-format=" + git(source, {"rev-parse", "--show-object-format"})});
  write_line(place / ".git/objects/info/alternates", git(source, path_query("objects")));
  // A build may run `git describe`, which needs the tags and the limits of a shallow history.
  write_line(place / ".git/packed-refs", try_git(source, {"show-ref", "--tags"}).value_or(""));
  if (const fs::path shallow = git(source, path_query("shallow")); fs::exists(shallow)) {
    fs::copy_file(shallow, place / ".git/shallow");
  }
  git(place, {"-c", "core.hooksPath=/dev/null", "checkout", "--quiet", "--detach", commit});

  std::istringstream entries(git(source, {"ls-tree", "-r", "-z", commit}));
  for (std::string mode, type, id, path;
       entries >> mode >> type >> id && std::getline(entries.ignore(), path, '\0');) {
    if (type == "commit" && fs::exists(source / path / ".git")) {
      check_out_from(source / path, id, place / path);
    }
  }
}

}  // namespace

bool is_bisecting() { return fs::exists(bisect_log()); }

Repository::Repository() {
  try {
    root_ = git(".", {"rev-parse", "--show-toplevel"});
  } catch (const EnvironmentError& error) {
    throw InputError(fmt::format("run this in the repository of your code; {}", error.what()));
  }
  prefix_ = git(".", {"rev-parse", "--show-prefix"});
}

std::string Repository::commit_of(const std::string& revision) const {
  if (auto commit = find_commit(root_, revision)) return *commit;
  const bool is_shallow = git(root_, {"rev-parse", "--is-shallow-repository"}) == "true";
  throw InputError(
      fmt::format("'{}' is not a commit of this repository{}", revision,
                  is_shallow ? ", which is a shallow clone; try 'git fetch --unshallow'" : ""));
}

std::string Repository::title_of(const std::string& commit) const {
  return git(root_, {"log", "-1", "--no-show-signature", "--format=%h %s", commit});
}

std::optional<std::string> Repository::first_good_commit() {
  std::ifstream log(bisect_log());
  for (std::string line; std::getline(log, line);) {
    if (!line.starts_with("# good: [") && !line.starts_with("# old: [")) continue;
    const std::size_t start = line.find('[') + 1;
    return line.substr(start, line.find(']') - start);
  }
  return std::nullopt;
}

void Repository::check_out(const std::string& commit, const fs::path& place) const {
  check_out_from(root_, commit, place);
}

}  // namespace uniqbench

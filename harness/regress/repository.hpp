// The user's git repository, which `regress` only reads.
#pragma once

#include <optional>
#include <string>

#include "os/files.hpp"

namespace uniqbench {

/// Whether `git bisect` is under way in the repository of the current folder.
bool is_bisecting();

class Repository {
 public:
  /// That of the current folder. Throws InputError if there is none.
  Repository();

  const fs::path& root() const { return root_; }
  /// The current folder, relative to the root.
  const fs::path& prefix() const { return prefix_; }

  /// Throws InputError if the revision names no commit.
  std::string commit_of(const std::string& revision) const;
  /// "0123abc The commit's subject"
  std::string title_of(const std::string& commit) const;
  /// The first commit that the bisection under way has marked as good.
  static std::optional<std::string> first_good_commit();

  /// Makes the new folder `place` a repository that borrows this one's objects, and checks the
  /// commit out there, with those submodules that are checked out here.
  void check_out(const std::string& commit, const fs::path& place) const;

 private:
  fs::path root_;
  fs::path prefix_;
};

}  // namespace uniqbench

// The folder outside the user's repository in which `regress` builds both revisions.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>

#include "regress/repository.hpp"

namespace uniqbench {

/// A revision cannot be tested, so it is neither good nor bad.
class CannotTest : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Recipe {
  std::string command;  ///< A shell runs it, in the checkout's counterpart of the current folder.
  fs::path product;     ///< The file that it makes, relative to that folder.
};

struct BuiltRevision {
  fs::path folder;  ///< Where the command ran.
  fs::path product;
};

/// While it exists, no other process builds revisions of the same repository.
class BuildArea {
 public:
  /// Calls `on_wait` if it has to wait for another process.
  BuildArea(const Repository& repository, const std::function<void()>& on_wait);

  const fs::path& folder() const { return folder_; }
  fs::path log_of(const std::string& side) const { return folder_ / (side + ".log"); }

  /// Replaces what was built for that side before. Throws CannotTest if the build fails.
  BuiltRevision build(const std::string& commit, const std::string& side,
                      const Recipe& recipe) const;

 private:
  const Repository& repository_;
  fs::path folder_;
  Descriptor lock_;
};

/// Whether a relative path stays below the folder that it starts from.
bool stays_inside(const fs::path& path);

}  // namespace uniqbench

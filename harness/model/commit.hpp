// The git commit that some measured code came from.
#pragma once

#include <string>

#include "model/json_fwd.hpp"
#include "os/files.hpp"

namespace uniqbench {

struct Commit {
  std::string id{};    ///< Empty if it is not known.
  bool dirty = false;  ///< Whether the source tree had uncommitted changes.

  bool operator==(const Commit&) const = default;
};

/// HEAD of the repository that the file lies in. A link to the file is followed.
Commit commit_around(const fs::path& file);

/// Reads the members "commit" and "dirty" of an object.
Commit commit_from_json(const Json& json);

/// The commit's first digits, with "+changes" after them if the tree was dirty. Empty if unknown.
std::string short_commit(const Commit& commit);
/// "name (0123456789)", or only the name if the commit is unknown.
std::string with_commit(const std::string& name, const Commit& commit);

}  // namespace uniqbench

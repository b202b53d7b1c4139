// How a uniqbench program was built. A manifest stores this, and a worker reports it.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "model/json_document.hpp"

namespace uniqbench {

/// A text is empty if it is not known.
struct Build {
  std::string version{};
  std::string commit{};
  bool dirty = false;  ///< Whether the source tree had uncommitted changes.
  std::string compiler{};
  std::string type{};  ///< CMake's build type, such as "Release".
  std::string flags{};
  std::string cuda_architectures{};
  std::string gpu_sources{};  ///< A hash of the source files of the CUDA backends.
  std::vector<std::pair<std::string, std::string>> libraries{};  ///< Names and versions.
  std::string program_hash{};
  /// The JSON that this was read from, if any. It preserves fields that another version added.
  JsonDocument source{};

  bool operator==(const Build&) const = default;
};

/// The commit's first digits, with "+changes" after them if the tree was dirty. Empty if unknown.
std::string short_commit(const Build& build);
/// "name (0123456789)", or only the name if the commit is unknown.
std::string with_commit(const std::string& name, const Build& build);

/// The `source` if there is one, and null if nothing is known of the build.
Json to_json(const Build& build);
/// A field that is missing or has the wrong type is left empty.
Build build_from_json(const Json& json);

}  // namespace uniqbench

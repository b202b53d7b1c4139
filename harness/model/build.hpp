// How a uniqbench program was built. A manifest stores this, and a worker reports it.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "model/commit.hpp"
#include "model/json_document.hpp"

namespace uniqbench {

/// A text is empty if it is not known.
struct Build {
  std::string version{};
  Commit commit{};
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

/// The `source` if there is one, and null if nothing is known of the build.
Json to_json(const Build& build);
/// A field that is missing or has the wrong type is left empty.
Build build_from_json(const Json& json);

}  // namespace uniqbench

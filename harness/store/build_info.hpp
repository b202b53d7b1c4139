// Facts about this build. cmake/BuildInfo.cmake writes their definitions at each build.
#pragma once

#include <string_view>

namespace uniqbench::build_info {

extern const std::string_view version;
extern const std::string_view compiler;
extern const std::string_view build_type;
extern const std::string_view flags;
/// Empty without CUDA.
extern const std::string_view cuda_architectures;
/// A hash of the files that the CUDA backends are made from.
extern const std::string_view gpu_sources;
/// "name=version" entries, with spaces between them.
extern const std::string_view libraries;
/// Empty outside a git checkout.
extern const std::string_view commit;
extern const bool dirty;

}  // namespace uniqbench::build_info

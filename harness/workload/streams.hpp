// Real keys, read from the files of two Debian packages.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "model/inputs.hpp"
#include "workload/spec.hpp"

namespace uniqbench {

/// The stream's file, under / or under the folder that UNIQBENCH_DATA names if the package was
/// unpacked there.
std::filesystem::path stream_path(RealStream stream);

std::optional<std::string> why_missing(RealStream stream);

/// Throws CellFailure if it is not installed.
Inputs read_stream(RealStream stream);

}  // namespace uniqbench

// Reads a run from its folder, without changing anything there.
#pragma once

#include <string>
#include <vector>

#include "model/manifest.hpp"
#include "os/files.hpp"
#include "store/cell.hpp"

namespace uniqbench {

struct StoredRun {
  StoredRun(fs::path where, Manifest record, std::vector<Cell> stored);

  fs::path folder;
  Manifest manifest;
  std::vector<Cell> cells{};
  std::string unfinished{};  ///< A message if the run has fewer cells than planned, or else empty.
};

/// Throws InputError for a folder that holds no run, a damaged one, or one of a newer schema.
StoredRun read_run(const fs::path& folder);

}  // namespace uniqbench

// Finds and reads the stored runs that `history` is given.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "analysis/history.hpp"

namespace uniqbench {

struct RunArchive {
  std::vector<RunDigest> runs;
  std::vector<std::string> unfinished;  ///< A message for each of those runs that did not finish.
  std::vector<std::string> damaged;     ///< A message for each run that could not be read.
  std::size_t passed_over = 0;
};

/// Each folder is a run, or has runs somewhere below it. Throws InputError if there is no run.
///
/// Shards and the races of `recommend` are passed over, unless they are among `folders` themselves.
/// A shard beside its merged run would count twice, so one night could confirm its own slowdown.
RunArchive read_archive(const std::vector<std::string>& folders);

}  // namespace uniqbench

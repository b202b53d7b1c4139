// Merges the runs that `run --shard` made. docs/cluster.md has the rules.
#pragma once

#include <string>
#include <vector>

#include "model/manifest.hpp"
#include "store/journal.hpp"

namespace uniqbench {

/// The run that the shards of one kind of machine make up.
struct MergedRun {
  Manifest manifest;
  StoredScenario scenarios;  ///< All their cells, in the order of an unsharded run.
};

struct Merge {
  std::vector<MergedRun> runs;
  std::vector<std::string> gaps;  ///< Messages about missing or unfinished shards.
};

/// Throws InputError unless the folders are different shards of one sweep.
Merge merge_shards(const std::vector<fs::path>& folders);

/// "shard 1 of 3", or "merged from shards 0, 2 of 3". Empty if the run was never sharded.
std::string describe_shards(const Manifest& manifest);

}  // namespace uniqbench

// Stores the runs that merging shards has made, each with its page.
#pragma once

#include <vector>

#include "store/shards.hpp"
#include "store/stored_run.hpp"

namespace uniqbench {

/// One run goes into `out` itself, and several into folders inside it. It writes all the files or
/// none, so after a full disk the same command can be run again.
std::vector<StoredRun> store_merged(Merge merge, const fs::path& out, bool force);

}  // namespace uniqbench

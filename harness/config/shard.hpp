// Splits a plan into shards for several machines. docs/cluster.md describes the rules.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "config/plan.hpp"

namespace uniqbench {

struct Shard {
  std::size_t index = 0;
  std::size_t count = 1;
};

/// Parses "I/N". Throws InputError.
Shard parse_shard(const std::string& text);

/// The positions of the shard's scenarios in the plan, ascending. All the scenarios of one workload
/// go to the same shard. The split does not depend on the machine, so every machine computes the
/// same one.
std::vector<std::size_t> positions_of(Shard shard, const Plan& plan);

}  // namespace uniqbench

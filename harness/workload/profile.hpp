// Computes the statistics of a workload's keys: their skew, range and sortedness.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "model/elements.hpp"
#include "model/key_profile.hpp"

namespace uniqbench {

/// One call's keys, with what the oracle found in them.
struct CountedKeys {
  Elements keys;
  std::size_t distinct = 0;
  std::span<const std::int64_t> counts{};  ///< The size of each group. Empty if they are not known.
};

// Both take O(n) time, and need at least one call.
KeyProfile profile_of(std::span<const CountedKeys> calls, std::optional<int> axis);
StreamProfile stream_profile_of(std::span<const CountedKeys> calls, std::optional<int> axis);

}  // namespace uniqbench

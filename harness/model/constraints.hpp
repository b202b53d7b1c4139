// What the user asked of `recommend`. A manifest stores this as "wishes".
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace uniqbench {

struct Constraints {
  std::uint64_t max_memory = 0;  ///< In bytes. 0 means no limit.
  /// The backend that the user calls today, and then the baselines that can stand in for it.
  std::vector<std::string> frameworks{};
  /// The backends that may be recommended. Empty means all.
  std::set<std::string> backends{};
};

}  // namespace uniqbench

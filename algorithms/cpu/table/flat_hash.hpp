#pragma once

#include <cstddef>
#include <limits>

#include "call/job.hpp"

namespace uniq::cpu {

struct TablePlan {
  /// The tables start with room for this many groups, which saves growing them. 0 means unknown.
  std::size_t expected_groups = 0;
  /// The route gives up when a table has more groups than this, unless it is nearly done.
  std::size_t max_groups = std::numeric_limits<std::size_t>::max();
};

/// Groups the keys with one hash table for each thread. Returns false if it gave up.
template <class Key, class Pos>
bool table_route(detail::Job<Key>& job, TablePlan plan);

}  // namespace uniq::cpu

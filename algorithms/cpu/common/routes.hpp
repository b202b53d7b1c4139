// The ways in which our CPU backends can answer a job. Each is a backend's file or lies beside this
// one; `auto` chooses among them. One that returns false has claimed no output but the inverse, so
// another can start afresh. Each that succeeds names itself in `job.pool.route`.
#pragma once

#include <cstddef>
#include <limits>

#include "core/job.hpp"
#include "core/key_range.hpp"

namespace uniq::cpu {

struct TablePlan {
  /// Saves growing the tables. 0 if it is not known.
  std::size_t expected_groups = 0;
  /// The route gives up above this, unless it is nearly done.
  std::size_t most_groups = std::numeric_limits<std::size_t>::max();
};

/// In flat_hash.cpp.
template <class Key, class Pos>
bool table_route(core::Job<Key>& job, TablePlan plan);

/// In direct.cpp. `seen` is the range of some of the keys. It gives up if the range of them all has
/// more than `most_slots` values.
template <class Key, class Pos>
bool direct_route(core::Job<Key>& job, core::Range<Key> seen, std::size_t most_slots);

/// In partitioned_hash.cpp. For any order.
template <class Key, class Pos>
void partition_route(core::Job<Key>& job);

/// For sorted order, and keys of 32 bits or more.
template <class Key, class Pos>
void range_partition_route(core::Job<Key>& job);

/// It gives up unless the input is short and its groups are very few.
template <class Key>
bool sweep_route(core::Job<Key>& job);

/// It gives up unless the keys never fall, or if `descending` never rise.
template <class Key>
bool ordered_input_route(core::Job<Key>& job, bool descending);

}  // namespace uniq::cpu

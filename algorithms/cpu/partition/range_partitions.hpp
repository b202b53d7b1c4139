#pragma once

#include "call/job.hpp"

namespace uniq::cpu {

/// The part of `partition_route` for sorted order. The keys must have 32 bits or more.
template <class Key, class Pos>
void range_partition_route(detail::Job<Key>& job);

}  // namespace uniq::cpu

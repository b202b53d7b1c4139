#pragma once

#include "call/job.hpp"

namespace uniq::cpu {

/// Groups the keys in partitions that fit the cache. It takes every order, and never gives up.
template <class Key, class Pos>
void partition_route(detail::Job<Key>& job);

}  // namespace uniq::cpu

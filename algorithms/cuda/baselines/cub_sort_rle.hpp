#pragma once

#include <cstddef>

#include "cuda/probe.hpp"

namespace uniq::gpu {

/// Groups the keys by sorting them, and returns the number of groups. All keys lie in `range`.
template <class Key>
std::size_t sort_route(const Job<Key>& job, KeyRange<Key> range);

}  // namespace uniq::gpu

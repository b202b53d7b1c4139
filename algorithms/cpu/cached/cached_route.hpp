#pragma once

#include "call/job.hpp"

namespace uniq::cpu {

/// Groups the keys as one array, on one thread. There may be at most `Tuning::cached_keys`.
template <class Key>
void cached_route(detail::Job<Key>& job);

}  // namespace uniq::cpu

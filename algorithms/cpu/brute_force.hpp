#pragma once

#include "call/job.hpp"

namespace uniq::cpu {

/// Groups a short input that has very few groups. On any other it gives up and returns false.
template <class Key>
bool brute_force_route(detail::Job<Key>& job);

}  // namespace uniq::cpu

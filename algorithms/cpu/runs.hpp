#pragma once

#include <cstddef>

#include "call/job.hpp"

namespace uniq::cpu {

/// Groups keys that are already in ascending order, or in descending order if `descending`. It
/// gives up and returns false if they are not.
template <class Key>
bool ordered_input_route(detail::Job<Key>& job, bool descending);

/// The kernel for `consecutive` order, for every CPU backend.
std::size_t consecutive_kernel(const Call& call);

}  // namespace uniq::cpu

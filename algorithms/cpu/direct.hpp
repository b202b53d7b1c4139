#pragma once

#include <cstddef>

#include "call/job.hpp"
#include "sort/key_range.hpp"

namespace uniq::cpu {

/// Groups the keys by direct addressing. `seen` is the range of a sample of the keys. It gives up
/// and returns false if the range of all keys has more than `max_slots` values.
template <class Key, class Pos>
bool direct_route(detail::Job<Key>& job, detail::Range<Key> seen, std::size_t max_slots);

}  // namespace uniq::cpu

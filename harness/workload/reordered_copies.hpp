// Makes reordered copies of a small input. A CPU's branch predictor learns a small input that is
// repeated, which can halve the time of a sort but not of a hash table, and so change the winner.
// Generated workloads avoid that with fresh inputs. A small file is timed in rotation with its
// copies.
#pragma once

#include <cstddef>
#include <cstdint>

#include "model/inputs.hpp"

namespace uniqbench {

/// A rotation of this many keys is more than a branch predictor can learn.
inline constexpr std::size_t memorised_size = 100'000;

/// An input with fewer keys is too small a sample to stand for other calls, and gets no copies.
inline constexpr std::size_t least_copied_size = 256;

/// Appends copies of all the inputs until they have `memorised_size` keys. A copy has the same
/// keys. It keeps each stretch that is in order, and so each run of equal keys, and shuffles the
/// stretches. Keys that are almost wholly in order get no copies, since their branches are
/// predictable anyway.
void add_reordered_copies(Inputs& inputs, std::uint64_t seed);

}  // namespace uniqbench

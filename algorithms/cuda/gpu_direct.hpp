#pragma once

#include <cstddef>
#include <optional>

#include "cuda/probe.hpp"

namespace uniq::gpu {

/// Groups the keys by direct addressing, and returns the number of groups. If the range of the keys
/// is too wide, it returns nothing at once.
template <class Key>
std::optional<std::size_t> direct_route(const Job<Key>& job, const Profile<Key>& profile);

}  // namespace uniq::gpu

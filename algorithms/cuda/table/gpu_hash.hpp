#pragma once

#include <cstddef>
#include <optional>

#include "cuda/probe.hpp"

namespace uniq::gpu {

/// Groups the keys in a hash table, and returns the number of groups. If the first table is too
/// small and `may_grow` is false, it returns nothing and has written no output.
template <class Key>
std::optional<std::size_t> hash_route(const Job<Key>& job, const Profile<Key>& profile,
                                      bool may_grow);

}  // namespace uniq::gpu

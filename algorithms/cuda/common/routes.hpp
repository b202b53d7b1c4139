// The three ways from probed keys to the outputs. Each is defined in the file of its backend, and
// returns the number of groups.
#pragma once

#include <cstddef>
#include <optional>

#include "cuda/common/probe.hpp"

namespace uniq::gpu {

template <class Key>
std::size_t sort_route(const Job<Key>& job, KeyRange<Key> range);

/// Unless it `may_grow`, it gives up if its first table is too small, with no output written.
template <class Key>
std::optional<std::size_t> hash_route(const Job<Key>& job, const Profile<Key>& profile,
                                      bool may_grow);

/// It gives up at once if the range is too wide.
template <class Key>
std::optional<std::size_t> direct_route(const Job<Key>& job, const Profile<Key>& profile);

}  // namespace uniq::gpu

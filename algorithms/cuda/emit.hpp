// The last stage of every CUDA backend: rank the groups, write the outputs, and give NaNs their own
// groups where that is asked for. It reads only keys, least positions and sums, so the outputs are
// the same for any schedule, whatever ids the backend gave.
#pragma once

#include <cstddef>
#include <functional>

#include "cuda/job.hpp"
#include "cuda/probe.hpp"

namespace uniq::gpu {

/// Device arrays indexed by the backend's own ids. All NaNs are one group.
template <class Key>
struct Groups {
  Pos size;
  bool sorted;  ///< Whether the ids ascend with the keys.
  KeyRange<Key> range;
  const Key* keys;
  const Pos* counts;  ///< Needed if counts are asked for.
  /// May be null only if `sorted` is true, the order is not `first`, and no first index is asked
  /// for.
  const Pos* first;
};

/// Maps a backend's group id to the group's index in the outputs.
struct Ranks {
  const Pos* of_id;  ///< Null if each id is its own index.

  UNIQ_DEVICE Pos operator()(std::size_t id) const {
    return of_id != nullptr ? of_id[id] : static_cast<Pos>(id);
  }
};

/// Calls `write_inverse` if the inverse is asked for, and returns the number of groups.
template <class Key>
std::size_t emit(const Job<Key>& job, const Groups<Key>& groups,
                 const std::function<void(Ranks)>& write_inverse);

}  // namespace uniq::gpu

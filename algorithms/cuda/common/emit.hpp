// The last stage of every CUDA backend: rank the groups, write the outputs, and give NaNs their own
// groups where that is asked for. It reads only keys, least positions and sums, so the outputs are
// the same for any schedule, whatever ids the backend gave.
#pragma once

#include <cstddef>
#include <functional>

#include "cuda/common/job.hpp"
#include "cuda/common/probe.hpp"

namespace uniq::gpu {

/// Device arrays indexed by the backend's own ids. All NaNs are one group.
template <class Key>
struct Groups {
  Pos size;
  bool sorted;  ///< Whether the ids ascend with the keys.
  KeyRange<Key> range;
  const Key* keys;
  const Pos* counts;  ///< Needed if counts are asked for.
  const Pos* first;   ///< May be null only if `sorted`, for no first index and not `first` order.
};

/// From a backend's id to the group's place in the outputs.
struct Ranks {
  const Pos* of_id;  ///< Null if they are the same.

  UNIQ_DEVICE Pos operator()(std::size_t id) const {
    return of_id != nullptr ? of_id[id] : static_cast<Pos>(id);
  }
};

/// Calls `write_inverse` if the inverse is asked for, and returns the number of groups.
template <class Key>
std::size_t emit(const Job<Key>& job, const Groups<Key>& groups,
                 const std::function<void(Ranks)>& write_inverse);

}  // namespace uniq::gpu

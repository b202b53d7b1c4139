// The last stage of a backend that has collected groups: rank them, and write the outputs.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/job.hpp"

namespace uniq::core {

enum class Arrangement : std::uint8_t { by_first, by_key, arbitrary };

/// Arrays indexed by the backend's own group ids, which `job.inverse` holds too.
template <class Key, class Pos>
struct Groups {
  std::size_t size = 0;
  Arrangement arrangement = Arrangement::arbitrary;
  const Key* keys = nullptr;
  const Pos* counts = nullptr;  ///< Needed if counts are asked for.
  const Pos* first = nullptr;   ///< Needed if `needs_first`.

  static bool needs_first(const Job<Key>& job, Arrangement arrangement) {
    // Arbitrary ids may differ between calls, so `any` order ranks them by first position too.
    if (arrangement == Arrangement::arbitrary && job.options.order == Order::any) return true;
    return job.needs_first();
  }

  /// Writes the outputs in the order asked for, and renumbers the inverse if that order differs.
  /// It renumbers on the call's threads if `parallel`.
  void emit(Job<Key>& job, bool parallel = false) const;
};

}  // namespace uniq::core

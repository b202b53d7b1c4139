// For the backends on CUB and Thrust, which keep positions, ids and counts in 32 bits.
#pragma once

#include <cstddef>
#include <limits>
#include <string>

#include "core/slices.hpp"
#include "uniq/backend.hpp"

namespace uniq::core {

using Pos32 = unsigned;

/// The limit is an int's, because CUB's run-length encode narrows a larger count in silence.
inline Support pos32_limits(const Request& request) {
  constexpr std::size_t most = std::numeric_limits<int>::max();
  if (slices_of(request).count <= most) return {};
  return {"it takes at most " + std::to_string(most) + " elements"};
}

}  // namespace uniq::core

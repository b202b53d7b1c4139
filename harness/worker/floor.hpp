// The floor: a lower bound on any backend's time, measured by only moving the data.
#pragma once

#include <cstddef>

#include "uniq/backend.hpp"

namespace uniqbench {

/// A stand-in for a backend that only reads the input and writes outputs for `groups` groups. No
/// real backend can take less time. A process has one floor at a time.
uniq::Backend floor_backend(uniq::Memory memory, std::size_t groups);

}  // namespace uniqbench

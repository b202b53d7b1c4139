#pragma once

#include <cstddef>

#include "uniq/backend.hpp"

namespace uniqbench {

/// Stands in for a backend, and only streams: it reads the input and writes outputs for `groups`
/// groups. It is the least that any backend could take. A process has one at a time.
uniq::Backend floor_backend(uniq::Memory memory, std::size_t groups);

}  // namespace uniqbench

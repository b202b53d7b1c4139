#pragma once

#include <span>

#include "uniq/backend.hpp"

namespace uniqbench {

/// The life of a worker process: it answers the parent's messages until the parent hangs up.
void serve(std::span<const uniq::Backend> backends);

}  // namespace uniqbench

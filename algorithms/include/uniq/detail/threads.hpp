#pragma once

#include "uniq/types.hpp"

namespace uniq {

/// Returns `options.threads`. If that is 0, it returns the number of threads in the caller's TBB
/// arena, limited by the CPU quota. The quota is read once, when it is first needed.
unsigned thread_count(const Options& options);

}  // namespace uniq

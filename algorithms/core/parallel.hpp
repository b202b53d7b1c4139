#pragma once

#include <cstddef>
#include <functional>

#include "uniq/backend.hpp"

namespace uniq::core {

/// Covers [0, size) with calls of `body(begin, end)`, on as many threads as the call allows. Small
/// ranges run on the calling thread. An exception from `body` is rethrown.
void parallel_for(const Call& call, std::size_t size,
                  const std::function<void(std::size_t, std::size_t)>& body);

/// For code that uses TBB itself: runs `body` in an arena of the threads that the call allows.
void with_threads(const Call& call, const std::function<void()>& body);

}  // namespace uniq::core

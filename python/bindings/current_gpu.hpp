#pragma once

#include <functional>

namespace bindings {

/// Runs `body` with that GPU as the thread's current one, which is where the library works.
void with_current_gpu(int gpu, const std::function<void()>& body);

}  // namespace bindings

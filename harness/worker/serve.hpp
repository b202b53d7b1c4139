// The main loop of a worker process.
#pragma once

#include <span>
#include <string>

#include "model/build.hpp"
#include "uniq/backend.hpp"

namespace uniqbench {

/// A worker accepts this as a backend's name too, and then calls `unique_in_graph`.
inline constexpr const char* async_name = "unique_async";

/// Answers the parent's messages until the parent closes the socket. If `plugin` is a path, that
/// plugin is the only backend, whatever name the parent asks for. `this_build` is called only for
/// `Describe`, because it hashes the whole program.
void serve(std::span<const uniq::Backend> backends, const std::string& plugin,
           Build (*this_build)());

}  // namespace uniqbench

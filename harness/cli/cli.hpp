#pragma once

#include <span>

#include "uniq/backend.hpp"

namespace uniqbench {

/// The whole program, over these backends. Returns its exit code.
int run_program(int argc, char** argv, std::span<const uniq::Backend> backends);

}  // namespace uniqbench

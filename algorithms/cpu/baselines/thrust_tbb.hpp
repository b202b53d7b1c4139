#pragma once

#include <cstddef>

#include "uniq/detail/kernel.hpp"

namespace uniq::cpu {

/// Runs the pipeline on Thrust's serial system. It is defined only in a build that has Thrust.
std::size_t run_on_serial_thrust(const Call& call);

}  // namespace uniq::cpu

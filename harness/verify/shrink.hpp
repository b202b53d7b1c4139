// Makes a failing case small enough to read.
#pragma once

#include <chrono>
#include <functional>

#include "verify/cases.hpp"

namespace uniqbench {

/// Drops calls, elements and outputs from a failing case for as long as `still_fails`, and no
/// longer than `budget`.
Case shrink(Case failing, const std::function<bool(const Case&)>& still_fails,
            std::chrono::seconds budget);

}  // namespace uniqbench

#pragma once

#include "uniq/detail/kernel.hpp"

namespace uniq::detail {

/// The checks that stand between a caller and every kernel. Throws Unavailable if the backend
/// cannot run here, Unsupported if it declines the request, and std::invalid_argument if the input
/// or the outputs are malformed.
void check_call(const Backend& backend, const Call& call);

}  // namespace uniq::detail

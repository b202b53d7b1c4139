// The step between `Backend::run` and a kernel, which gives every backend rows, strings,
// `consecutive` order and padding.
#pragma once

#include <cstddef>

#include "uniq/detail/kernel.hpp"

namespace uniq::detail {

/// Writes the outputs of a call that `check_call` has accepted, and returns the number of groups.
std::size_t run_call(const Backend& backend, const Call& call);

/// Returns the call's outputs, with a buffer of n zeros for each output that has an entry per
/// group. On the device the zeros are only queued.
OutputViews padded_outputs(const Call& call);

}  // namespace uniq::detail

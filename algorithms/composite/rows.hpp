#pragma once

#include <cstddef>

#include "uniq/detail/kernel.hpp"

namespace uniq::detail {

/// Groups the rows of a non-empty input in host memory by calling `kernel` on one integer for each
/// row. It writes the outputs, and returns the number of groups.
std::size_t unique_rows(Kernel kernel, const Call& call);

}  // namespace uniq::detail

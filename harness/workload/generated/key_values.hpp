// Chooses the distinct numbers of a generated workload. None is a NaN, an infinity or -0.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "workload/generated/random.hpp"
#include "workload/spec.hpp"

namespace uniqbench {

/// The number of distinct values that the range has in this dtype, counted no further than `limit`.
std::size_t count_key_values(uniq::DType dtype, const KeyRange& range, std::size_t limit);

/// The bits of `count` distinct values, ascending by value. The range must have that many.
std::vector<std::uint64_t> choose_key_values(uniq::DType dtype, const KeyRange& range,
                                             std::size_t count, Random random);

}  // namespace uniqbench

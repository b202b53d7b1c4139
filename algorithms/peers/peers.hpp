#pragma once

#include "uniq/detail/kernel.hpp"

namespace uniq::peers {

extern const core::Definition absl_flat_hash_map;
extern const core::Definition boost_flat_map;
extern const core::Definition tbb_parallel_sort;

}  // namespace uniq::peers

#pragma once

#include "uniq/backend.hpp"

namespace uniq::peers {

extern const Backend absl_flat_hash_map;
extern const Backend boost_flat_map;
extern const Backend tbb_parallel_sort;

}  // namespace uniq::peers

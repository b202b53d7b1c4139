// Chooses the distinct rows or strings of a generated workload.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "workload/generated/random.hpp"
#include "workload/spec.hpp"

namespace uniqbench {

/// The number of distinct keys, rows or strings that the spec allows, counted no further than
/// `limit`.
std::size_t count_values(const Generated& spec, std::size_t limit);

/// The bits of `spec.distinct` rows, one after another and ascending.
std::vector<std::uint64_t> choose_rows(const Generated& spec, const Random& random);

/// `spec.distinct` strings, ascending.
std::vector<std::string> choose_strings(const Generated& spec, Random random);

}  // namespace uniqbench

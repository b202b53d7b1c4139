// Between strings and NumPy's S and U arrays, whose elements have one width and end in zeros.
#pragma once

#include "common/inputs.hpp"
#include "workload/npy.hpp"

namespace uniqbench {

/// Without the zeros at their ends. `U` becomes UTF-8, which sorts as its code points do. Throws
/// InputError for a code point that Unicode does not have.
Inputs to_strings(const NpyHeader& header, std::span<const std::byte> characters);

/// As an `S` array, unless they are numbers.
void write_keys(const fs::path& path, Elements keys);

}  // namespace uniqbench

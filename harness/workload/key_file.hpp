// Makes a workload of a user's files: one input, or a stream of calls from batches or several
// files.
#pragma once

#include "model/inputs.hpp"
#include "workload/spec.hpp"

namespace uniqbench {

/// Reads the files, and fills in the dtype, the shape and the rest. Throws InputError.
void inspect(KeyFile& file);

/// Gives an inspected copy of `file` for each distinct column, and parses each path once for all of
/// them. Without any columns it gives one copy, with the format as it is. Throws InputError.
std::vector<KeyFile> inspect_columns(KeyFile file, const std::vector<std::string>& columns);

/// A stream's calls keep their order, but are rotated to start with the longest. Throws InputError.
Inputs load_key_file(const KeyFile& file);

}  // namespace uniqbench

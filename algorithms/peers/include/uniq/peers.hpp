// Other libraries' containers and sorts as backends, to measure against. They are the CMake target
// uniq_peers, so that the library itself does not depend on them.
#pragma once

#include <vector>

#include "uniq/backend.hpp"

namespace uniq {

/// The built-in backends, and after them the peers, available or not.
std::vector<Backend> backends_and_peers();

}  // namespace uniq

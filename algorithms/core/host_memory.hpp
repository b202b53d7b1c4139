#pragma once

#include <cstddef>

namespace uniq::core {

/// As std::malloc, but a large block asks for huge pages. std::free releases it.
void* host_allocate(std::size_t bytes);

}  // namespace uniq::core

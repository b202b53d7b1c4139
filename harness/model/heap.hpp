// The states of the allocator that calls can be timed in.
#pragma once

#include <cstdint>

#include "model/names.hpp"

namespace uniqbench {

/// The state of the allocator in which every backend is timed. A page fault costs as much as some
/// hundred keys do, so two backends in different states cannot be compared.
enum class Heap : std::uint8_t {
  warm,  ///< Freed memory is kept, as in a long-running program.
  cold,  ///< Free memory goes back to the system before each call, as if the call were the first.
};
template <>
inline constexpr std::array names<Heap>{"warm", "cold"};

}  // namespace uniqbench

// Declares the definition of each backend in backends.def.
#pragma once

#include "uniq/detail/kernel.hpp"

namespace uniq::definitions {

#define UNIQ_CPU_BACKEND(name) extern const detail::Definition name;
#define UNIQ_CUDA_BACKEND(name, origin) extern const detail::Definition name;
#define UNIQ_PEER(name) extern const detail::Definition name;
#include "dispatch/backends.def"

}  // namespace uniq::definitions

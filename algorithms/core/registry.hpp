#pragma once

#include "uniq/detail/kernel.hpp"

namespace uniq::builtin {

#define UNIQ_CPU_BACKEND(name) extern const core::Definition name;
#define UNIQ_CUDA_BACKEND UNIQ_CPU_BACKEND
#include "core/backends.def"

}  // namespace uniq::builtin

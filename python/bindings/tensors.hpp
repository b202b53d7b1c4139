// DLPack tensors in and out.
#pragma once

#include <cstdint>

#include "call.hpp"

namespace bindings {

/// Consumes a DLPack capsule, and works on `stream` if it is a CUDA tensor's. The arrays in the
/// tuple, which `call` describes, have `__dlpack__`.
nb::tuple unique_tensor(nb::handle capsule, std::uintptr_t stream, const Settings& settings,
                        nb::handle workspace);

}  // namespace bindings

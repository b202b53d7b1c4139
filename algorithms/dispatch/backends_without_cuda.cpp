// In a build without the CUDA toolkit, the CUDA backends have no kernel but stay listed. A config
// that names them then still runs, and its results say why they were skipped.
#include "dispatch/registry.hpp"

#define UNIQ_CUDA_BACKEND(id, whose)                           \
  const uniq::detail::Definition uniq::definitions::id{        \
      .name = #id,                                             \
      .description = "A CUDA backend, left out of this build", \
      .device = Device::cuda,                                  \
      .origin = Origin::whose};
#include "dispatch/backends.def"

// The machine and the build of this process, as a manifest records them.
#pragma once

#include "model/manifest.hpp"

namespace uniqbench {

/// The caller supplies the GPU, because only a worker may initialise CUDA.
Machine this_machine(const GpuProperties& gpu);

Build this_build();

/// A manifest with the current time, this machine and this build. The caller fills in the rest.
Manifest new_manifest(const GpuProperties& gpu);

}  // namespace uniqbench

// The properties of a GPU that timing and the manifest need.
#pragma once

#include <cstddef>

#include "uniq/detail/device.hpp"
#include "uniq/memory.hpp"

namespace uniqbench {

struct GpuProperties : uniq::GpuInfo {
  std::size_t l2_bytes = 0;
  double bytes_per_second = 0;  ///< Peak memory bandwidth, from the clock and bus width.
};

}  // namespace uniqbench

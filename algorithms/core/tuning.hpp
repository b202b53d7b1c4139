// The sizes at which a backend changes its method. None changes an answer. Each workspace has its
// own copy, so that tests reach every method with small inputs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include "cuda/thresholds.hpp"

namespace uniq::core {

struct Tuning {
  /// The most elements whose positions, ids and counts are kept in 32 bits.
  std::size_t narrow_positions = std::numeric_limits<std::uint32_t>::max();
  /// The fewest elements worth a task of their own: a task costs about a microsecond to start.
  std::size_t parallel_grain = std::size_t{1} << 14;

  /// flat_hash keeps a table up to this size very sparse, since a mispredicted probe costs more
  /// than the space.
  std::size_t sparse_table_bytes = std::size_t{2} << 20;
  /// With more groups than this, the slots in use leave a 512 KiB L2 cache, and it prefetches.
  std::size_t prefetch_groups = 4096;

  /// The most keys in one vectorised sort of 32-bit words. Their indices leave 18 bits for the key.
  std::size_t sort_leaf = std::size_t{1} << 14;

  /// A sort's inverse is put in order in blocks of 2^this, which take a quarter of the L2 cache.
  unsigned scatter_block_bits = 14;

  gpu::Thresholds gpu{};
};

}  // namespace uniq::core

// The sizes at which a backend changes its method. None changes an answer, beyond which order
// `any` gives. Each workspace has its own copy, so that tests reach every method with small inputs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include "cuda/thresholds.hpp"

namespace uniq::core {

struct Tuning {
  /// The most elements whose positions, ids and counts are kept in 32 bits.
  std::size_t narrow_positions = std::numeric_limits<std::int32_t>::max();
  /// The fewest elements worth a thread of their own. Waking one can take 50 microseconds.
  std::size_t parallel_grain = std::size_t{1} << 15;

  /// Up to here `auto` takes no sample, which would cost more than a better route saves.
  std::size_t unsampled_size = 4096;
  /// `auto` partitions more groups than this, or than a quarter as many if there are under four
  /// keys to a group. It leaves a table that grows to twice as many.
  std::size_t table_groups = std::size_t{1} << 16;

  /// A table starts with room for so many. Clearing more would show in the time of small inputs.
  std::size_t first_table_groups = 1024;
  /// flat_hash looks at its table's size after so many keys. At most `block_size`.
  std::size_t table_block = 512;
  /// With more groups than this, a table leaves a 512 KiB L2 cache, and is prefetched.
  std::size_t prefetch_groups = std::size_t{1} << 14;
  /// With more than this, much of it is in no cache.
  std::size_t uncached_groups = std::size_t{1} << 18;

  /// A tile has 2^this keys: from 2^6, a word of marks, to 2^16, as many as a Place can tell apart.
  unsigned tile_bits = 16;
  /// A partition has up to about so many keys, so that its table or its sort fits the L2 cache.
  std::size_t partition_keys = std::size_t{1} << 14;
  /// More would cut a tile into segments that are too short to fetch well. At most 2048.
  std::size_t most_partitions = 512;

  /// Direct addressing takes a range of so many slots for each key, within these bounds. Beyond the
  /// upper one its tallies leave the last-level cache, and partitions win.
  std::size_t direct_slots_per_key = 8;
  std::size_t least_direct_slots = std::size_t{1} << 16;
  std::size_t most_direct_slots = std::size_t{1} << 23;
  /// It allows for at least so many slots on either side of a sample's range.
  std::size_t direct_margin = 256;

  /// The most keys in one radix sort, which should stay near the L2 cache. At most 2^21.
  std::size_t radix_keys = std::size_t{1} << 18;
  /// The most keys in one vectorised sort of 32-bit words. Their indices leave 18 bits for the key.
  std::size_t sort_leaf = std::size_t{1} << 14;

  /// A sort's inverse is put in order in blocks of 2^this, which take a quarter of the L2 cache.
  unsigned scatter_block_bits = 14;

  /// Up to so many rows or strings are sorted by comparing them, and more by 8 bytes at a time.
  std::size_t compared_groups = 64;
  /// The bits of a row's or string's hash that are kept. Tests make collisions with it.
  std::uint64_t wide_hash_mask = ~std::uint64_t{0};

  gpu::Thresholds gpu{};
};

}  // namespace uniq::core

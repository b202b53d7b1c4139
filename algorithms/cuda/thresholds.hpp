// Every size at which a CUDA backend changes its method. None changes an answer.
//
// ALL ARE ESTIMATES from an H100's published sizes (132 multiprocessors, 50 MB of L2), and no card
// has confirmed any. scripts/gpu-check measures the routes against each other to set them.
#pragma once

#include <cstddef>

namespace uniq::gpu {

struct Thresholds {
  /// Enough blocks to fill each multiprocessor eight times.
  std::size_t max_blocks = 1056;
  /// Up to here CUB sorts in one kernel, which a probe and its wait cannot beat.
  std::size_t unprobed_size = 2304;

  /// A block's table in shared memory. Eight blocks of 16 KiB fit a multiprocessor. A kernel
  /// reserves room for this default, so it can be lowered at run time but not raised.
  std::size_t block_table_slots = 1024;
  std::size_t block_table_probes = 4;
  /// A warp's vote on equal keys is slow when they all differ. It is taken if at least this share
  /// of the keys equal the one before, which holds for hot keys, very few groups and sorted input.
  double merge_lanes_share = 0.05;

  /// The global table has at least this many slots for each estimated group.
  double slots_per_group = 2;
  /// At half load a longer chain hardly occurs, so it means that the estimate was low.
  std::size_t table_probes = 128;
  std::size_t table_growth = 8;
  /// gpu_auto hashes up to this many groups, whose 16-byte slots about fill L2, and only if each
  /// group has this many keys. Otherwise the groups' own sort costs as much as sorting the keys.
  std::size_t hash_groups = std::size_t{2} << 20;
  double hash_keys_per_group = 4;

  /// Direct addressing takes a range of any width up to the first, which covers 16-bit types. It
  /// takes one up to the second, 32 MiB, if clearing it costs no more than reading the keys.
  std::size_t always_direct_slots = std::size_t{1} << 16;
  std::size_t direct_slots = std::size_t{4} << 20;
  std::size_t direct_slots_per_key = 2;
};

}  // namespace uniq::gpu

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
  /// An input of up to this many keys is sorted without a probe. CUB sorts it in one kernel, which
  /// is faster than a probe and the wait for its result.
  std::size_t unprobed_size = 2304;

  /// The size of each block's table in shared memory. Eight blocks of 16 KiB fit a multiprocessor.
  /// The kernel reserves room for the default, so the size can be lowered at run time but not
  /// raised.
  std::size_t block_table_slots = 1024;
  std::size_t block_table_probes = 4;
  /// A warp's vote to find equal keys is slow when all keys differ. So the vote is taken only if at
  /// least this share of the keys equal the key before them, as with hot keys, very few groups and
  /// sorted input.
  double merge_lanes_share = 0.05;

  /// The global table has at least this many slots for each estimated group.
  double slots_per_group = 2;
  /// The most slots that an insertion tries. A longer chain hardly occurs at half load, so it means
  /// that the estimate was too low.
  std::size_t table_probes = 128;
  std::size_t table_growth = 8;
  /// gpu_auto uses the hash table for up to `hash_groups` groups, whose 16-byte slots about fill
  /// the L2 cache, and only with at least `hash_keys_per_group` keys in a group. With fewer,
  /// sorting the groups costs as much as sorting the keys.
  std::size_t hash_groups = std::size_t{2} << 20;
  double hash_keys_per_group = 4;

  /// Direct addressing takes every range of up to `always_direct_slots`, which covers 16-bit types.
  /// It takes a range of up to `direct_slots`, which is 32 MiB, if there are at most
  /// `direct_slots_per_key` slots for each key. Clearing the slots then costs no more than reading
  /// the keys.
  std::size_t always_direct_slots = std::size_t{1} << 16;
  std::size_t direct_slots = std::size_t{4} << 20;
  std::size_t direct_slots_per_key = 2;
};

}  // namespace uniq::gpu

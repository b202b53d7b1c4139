#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <type_traits>

#include "call/job.hpp"
#include "runtime/parallel.hpp"

namespace uniq::cpu {

/// The index of a key within its tile.
using TileIndex = std::uint16_t;
using PartitionId = std::uint16_t;

struct PartitionSize {
  std::size_t keys = 0;
  std::size_t groups = 0;
};

/// The input's keys, split into partitions. The input is cut into tiles, and each tile is ordered
/// by partition on its own. So a partition is one segment of every tile, and its keys stay in input
/// order. Unlike one scatter over the whole input, this needs no counting pass first. All random
/// access also stays within a tile, both here and when the results are put back in input order.
///
/// There is one entry for each key. It holds the key until its partition is grouped, and then the
/// result that the inverse is made from. The entries lie in the inverse's own memory if that has
/// their width.
template <class Key, class Pos>
class Tiles {
 public:
  using Entry = std::conditional_t<(sizeof(Key) > sizeof(Pos)), Key, Pos>;
  using Partitioner =
      detail::FunctionRef<std::span<const Key> /*keys*/, PartitionId* /*partitions*/>;

  /// Returns the number of partitions for the job, which is a power of two. Each thread gets
  /// several, so that the threads finish together, and their scratch memory is a small share of the
  /// input.
  static std::size_t partitions_for(const detail::Job<Key>& job) {
    const detail::Tuning& tuning = job.tuning;
    const std::size_t wanted =
        std::max(job.size / tuning.partition_keys, 8 * detail::workers_for(job.call, job.size));
    return std::min(std::bit_ceil(wanted), tuning.max_partitions);
  }

  /// `position` and `tile_indices` may be used only if `keep_tile_indices` is true.
  Tiles(detail::Job<Key>& job, std::size_t partitions, bool keep_tile_indices,
        const Partitioner& partitioner)
      : job_(job),
        bits_(job.tuning.tile_bits),
        partitions_(partitions),
        workers_(detail::workers_for(job.call, job.size)),
        starts_(job.pool, count() * (partitions + 1)),
        tile_indices_(job.pool, keep_tile_indices ? job.size : 0) {
    if (job.inverse && size_of(job.options.index_type) == sizeof(Entry)) {
      job.inverse.with_type([this](void* data) { entries_ = static_cast<Entry*>(data); });
    } else {
      own_entries_ = detail::Scratch<Entry>(job.pool, job.size);
      entries_ = own_entries_.data();
    }
    detail::WorkQueue queue = detail::WorkQueue::balanced(count(), workers_);
    detail::run_workers(workers_, [&](std::size_t /*worker*/) {
      const detail::Scratch<Key> keys(job.pool, tile_size());
      const detail::Scratch<PartitionId> partition_of(job.pool, tile_size());
      const detail::Scratch<TileIndex> spare(job.pool, keep_tile_indices ? 0 : tile_size());
      queue.for_each([&](std::size_t tile) {
        classify(tile, partitioner, keys.data(), partition_of.data());
        arrange(tile, keys.data(), partition_of.data(),
                keep_tile_indices ? &tile_indices_[begin(tile)] : spare.data());
      });
    });
  }

  std::size_t workers() const { return workers_; }
  std::size_t partitions() const { return partitions_; }
  std::size_t count() const { return ((job_.size - 1) >> bits_) + 1; }
  /// The number of keys in the largest tile.
  std::size_t tile_size() const { return end(0); }
  std::size_t begin(std::size_t tile) const { return tile << bits_; }
  std::size_t end(std::size_t tile) const { return std::min(job_.size, begin(tile + 1)); }

  Entry* entries() const { return entries_; }
  /// For each entry, the index that its key had within its tile.
  const TileIndex* tile_indices() const { return tile_indices_.data(); }
  std::size_t position(std::size_t entry) const {
    return begin(entry >> bits_) + tile_indices_[entry];
  }

  /// Copies the keys of a partition to `keys`, in input order.
  template <class Word>
  void gather(std::size_t partition, Word* keys) const {
    for_each_piece(partition, [&](std::size_t /*at*/, std::span<Entry> entries, std::size_t ahead) {
      for (std::size_t i = 0; i < entries.size(); i += cache_line / sizeof(Entry)) {
        __builtin_prefetch(entries_ + ahead + i);
      }
      for (std::size_t i = 0; i < entries.size(); ++i) keys[i] = static_cast<Word>(entries[i]);
      keys += entries.size();
    });
  }

  /// The reverse of `gather`: overwrites the entries of a partition with `results`.
  template <class Result>
  void scatter(std::size_t partition, const Result* results) const {
    for_each_piece(partition, [&](std::size_t, std::span<Entry> entries, std::size_t) {
      for (std::size_t i = 0; i < entries.size(); ++i) entries[i] = results[i];
      results += entries.size();
    });
  }

  /// Writes the position in the input of each key of a partition to `positions`.
  void gather_positions(std::size_t partition, Pos* positions) const {
    for_each_piece(partition, [&](std::size_t at, std::span<Entry> entries, std::size_t ahead) {
      prefetch_tile_indices(ahead, entries.size());
      const TileIndex* const indices = &tile_indices_[at];
      const auto base = static_cast<Pos>(begin(at >> bits_));
      for (std::size_t i = 0; i < entries.size(); ++i) positions[i] = base + indices[i];
      positions += entries.size();
    });
  }

  void prefetch_tile_indices(std::size_t first, std::size_t size) const {
    for (std::size_t i = 0; i < size; i += cache_line / sizeof(TileIndex)) {
      __builtin_prefetch(&tile_indices_[first + i]);
    }
  }

  /// Returns the index of the first entry of that partition in that tile.
  std::size_t segment(std::size_t tile, std::size_t partition) const {
    return begin(tile) + starts_[tile * (partitions_ + 1) + partition];
  }

  std::size_t keys_in(std::size_t partition) const {
    std::size_t size = 0;
    for (std::size_t tile = 0; tile < count(); ++tile) {
      size += segment(tile, partition + 1) - segment(tile, partition);
    }
    return size;
  }

  /// Whether a partition with `size` keys is better grouped with a table than as one array. That is
  /// so if it is far larger than most, as with a hot key, or if the one before it had few groups.
  bool suits_a_table(std::size_t size, PartitionSize previous) const {
    const detail::Tuning& tuning = job_.tuning;
    return size > std::min(max_array_keys, 3 * job_.size / partitions_) ||
           previous.groups * tuning.table_keys_per_group < previous.keys;
  }

  /// Calls `visit(index of the first entry, entries, ahead)` for each piece of a partition, in
  /// input order. A piece has at most `block_size` entries. `visit` should prefetch the same number
  /// of entries from index `ahead` on, since the hardware prefetcher cannot follow the segments.
  template <class Visit>
  void for_each_piece(std::size_t partition, Visit visit) const {
    const std::size_t tiles = count();
    for (std::size_t tile = 0; tile < tiles; ++tile) {
      const std::size_t ahead = tile + tiles_ahead < tiles
                                    ? segment(tile + tiles_ahead, partition)
                                    : segment((tile + tiles_ahead) % tiles, partition + 1);
      const std::size_t stop = segment(tile, partition + 1);
      for (std::size_t at = segment(tile, partition); at < stop; at += detail::block_size) {
        const std::span<Entry> entries(entries_ + at, std::min(detail::block_size, stop - at));
        visit(at, entries, std::min(ahead, job_.size - entries.size()));
      }
    }
  }

 private:
  /// The most keys that can be hashed or sorted as one array.
  static constexpr std::size_t max_array_keys = std::size_t{1} << 29;
  static constexpr std::size_t tiles_ahead = 2;
  static constexpr std::size_t cache_line = 64;

  std::uint32_t* starts_of(std::size_t tile) const { return &starts_[tile * (partitions_ + 1)]; }

  /// Loads a tile's keys and finds the partition of each. It leaves the start of partition p in
  /// `starts_of(tile)[p + 1]`, where `arrange` uses it as a cursor.
  void classify(std::size_t tile, const Partitioner& partitioner, Key* keys,
                PartitionId* partition_of) {
    std::uint32_t* const starts = starts_of(tile);
    std::fill_n(starts, partitions_ + 1, 0);
    const std::size_t size = end(tile) - begin(tile);
    for (std::size_t done = 0; done < size; done += detail::block_size) {
      const std::span block(keys + done, std::min(detail::block_size, size - done));
      const Key* const ahead = job_.block_after(begin(tile) + done);
      job_.load(begin(tile) + done, block);
      partitioner(block, partition_of + done);
      const std::size_t count = block.size();
#pragma GCC unroll 8
      for (std::size_t i = 0; i < count; ++i) {
        __builtin_prefetch(ahead + i);
        ++starts[1 + partition_of[done + i]];
      }
    }
    std::exclusive_scan(starts + 1, starts + 1 + partitions_, starts + 1, std::uint32_t{0});
  }

  /// Orders a tile by partition. Only the 16-bit indices are scattered. The keys are then gathered
  /// through them, so that the entries are written in order.
  void arrange(std::size_t tile, const Key* keys, const PartitionId* partition_of,
               TileIndex* tile_indices) {
    std::uint32_t* const cursors = starts_of(tile) + 1;
    const std::size_t size = end(tile) - begin(tile);
    std::fill_n(tile_indices, size,
                0);  // Brings the array into the cache in order, which is faster.
#pragma GCC unroll 4
    for (std::size_t i = 0; i < size; ++i) {
      tile_indices[cursors[partition_of[i]]++] = static_cast<TileIndex>(i);
    }
    Entry* const entries = entries_ + begin(tile);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < size; ++i) entries[i] = keys[tile_indices[i]];
  }

  detail::Job<Key>& job_;
  unsigned bits_;
  std::size_t partitions_;
  std::size_t workers_;
  detail::Scratch<std::uint32_t> starts_;
  detail::Scratch<TileIndex> tile_indices_;
  detail::Scratch<Entry> own_entries_;
  Entry* entries_ = nullptr;
};

}  // namespace uniq::cpu

#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <type_traits>

#include "core/job.hpp"
#include "core/parallel.hpp"

namespace uniq::cpu {

/// A position in a tile, or a partition.
using Place = std::uint16_t;

/// The input's keys, split into partitions. Each tile of the input is ordered by partition on its
/// own, so a partition is one segment of every tile, and its keys stay in input order. Unlike one
/// scatter over the whole input, that needs no pass to count first, and all random access stays
/// within a tile, both here and when the answers are put back in input order.
///
/// A cell holds a key until its partition is done, and then what the inverse needs. The cells lie
/// in the inverse's own memory if it has their width.
template <class Key, class Pos>
class Tiles {
 public:
  using Cell = std::conditional_t<(sizeof(Key) > sizeof(Pos)), Key, Pos>;
  using Partitioner = core::BodyRef<std::span<const Key> /*keys*/, Place* /*partitions*/>;

  /// A power of two.
  static std::size_t partitions_for(const core::Job<Key>& job) {
    const core::Tuning& tuning = job.pool.tuning;
    return std::clamp<std::size_t>(std::bit_ceil(job.size / tuning.partition_keys), 2,
                                   tuning.most_partitions);
  }

  /// `position` and `places` need `keep_places`.
  Tiles(core::Job<Key>& job, std::size_t partitions, bool keep_places,
        const Partitioner& partitioner)
      : job_(job),
        bits_(job.pool.tuning.tile_bits),
        partitions_(partitions),
        workers_(core::workers_for(job.call, job.size)),
        starts_(job.pool, count() * (partitions + 1)),
        places_(job.pool, keep_places ? job.size : 0) {
    if (job.inverse && size_of(job.options.index_type) == sizeof(Cell)) {
      job.inverse.with_type([this](void* data) { cells_ = static_cast<Cell*>(data); });
    } else {
      own_cells_ = core::Scratch<Cell>(job.pool, job.size);
      cells_ = own_cells_.data();
    }
    core::Claims claims = core::Claims::balanced(count(), workers_);
    core::run_workers(workers_, [&](std::size_t /*worker*/) {
      const core::Scratch<Key> keys(job.pool, tile_size());
      const core::Scratch<Place> partition_of(job.pool, tile_size());
      const core::Scratch<Place> spare(job.pool, keep_places ? 0 : tile_size());
      claims.for_each([&](std::size_t tile) {
        classify(tile, partitioner, keys.data(), partition_of.data());
        arrange(tile, keys.data(), partition_of.data(),
                keep_places ? &places_[begin(tile)] : spare.data());
      });
    });
  }

  std::size_t workers() const { return workers_; }
  std::size_t partitions() const { return partitions_; }
  std::size_t count() const { return ((job_.size - 1) >> bits_) + 1; }
  /// Of the largest.
  std::size_t tile_size() const { return end(0); }
  std::size_t begin(std::size_t tile) const { return tile << bits_; }
  std::size_t end(std::size_t tile) const { return std::min(job_.size, begin(tile + 1)); }

  Cell* cells() const { return cells_; }
  /// For each cell, where in its tile the key was.
  const Place* places() const { return places_.data(); }
  std::size_t position(std::size_t cell) const { return begin(cell >> bits_) + places_[cell]; }

  /// Gives each of some cells of one tile its key's position.
  void store_positions(std::size_t first, std::span<Cell> cells) const {
    core::vectorised([cells, places = &places_[first], base = begin(first >> bits_)] {
      for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = static_cast<Cell>(base + places[i]);
    });
  }

  void prefetch_places(std::size_t first, std::size_t size) const {
    for (std::size_t i = 0; i < size; i += places_per_line) __builtin_prefetch(&places_[first + i]);
  }

  /// The first cell of that partition in that tile.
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

  /// Calls `visit(first cell, cells, ahead)` for pieces of at most a block, in input order. `ahead`
  /// is where it should prefetch as many cells, since the hardware cannot follow the segments.
  template <class Visit>
  void for_each_piece(std::size_t partition, Visit visit) const {
    const std::size_t tiles = count();
    for (std::size_t tile = 0; tile < tiles; ++tile) {
      const std::size_t ahead = tile + tiles_ahead < tiles
                                    ? segment(tile + tiles_ahead, partition)
                                    : segment((tile + tiles_ahead) % tiles, partition + 1);
      const std::size_t stop = segment(tile, partition + 1);
      for (std::size_t at = segment(tile, partition); at < stop; at += core::block_size) {
        const std::span<Cell> cells(cells_ + at, std::min(core::block_size, stop - at));
        visit(at, cells, std::min(ahead, job_.size - cells.size()));
      }
    }
  }

 private:
  static constexpr std::size_t tiles_ahead = 2;
  static constexpr std::size_t places_per_line = 32;

  std::uint32_t* starts_of(std::size_t tile) const { return &starts_[tile * (partitions_ + 1)]; }

  /// Leaves each partition's start in the entry after its own.
  void classify(std::size_t tile, const Partitioner& partitioner, Key* keys, Place* partition_of) {
    std::uint32_t* const starts = starts_of(tile);
    std::fill_n(starts, partitions_ + 1, 0);
    const std::size_t size = end(tile) - begin(tile);
    for (std::size_t done = 0; done < size; done += core::block_size) {
      const std::span block(keys + done, std::min(core::block_size, size - done));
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

  /// Only the places are scattered. The keys are then gathered, so that memory is written in order.
  void arrange(std::size_t tile, const Key* keys, const Place* partition_of, Place* places) {
    std::uint32_t* const cursors = starts_of(tile) + 1;
    const std::size_t size = end(tile) - begin(tile);
    std::fill_n(places, size, 0);  // Fetches them in order, which is faster.
#pragma GCC unroll 4
    for (std::size_t i = 0; i < size; ++i) {
      places[cursors[partition_of[i]]++] = static_cast<Place>(i);
    }
    Cell* const cells = cells_ + begin(tile);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < size; ++i) cells[i] = keys[places[i]];
  }

  core::Job<Key>& job_;
  unsigned bits_;
  std::size_t partitions_;
  std::size_t workers_;
  core::Scratch<std::uint32_t> starts_;
  core::Scratch<Place> places_;
  core::Scratch<Cell> own_cells_;
  Cell* cells_ = nullptr;
};

}  // namespace uniq::cpu

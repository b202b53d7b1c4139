// Sorted order with many groups. The keys are split by range, so a group's rank is its rank in its
// partition plus the groups of the partitions before. A partition with many duplicates is hashed
// and only its groups are sorted; one with few is sorted whole.
//
// The groups wait in scratch memory until their number is known: a key each, and a count and a
// first position where those are needed.
#include <algorithm>
#include <array>
#include <mutex>

#include "core/emit_runs.hpp"
#include "core/radix_sorter.hpp"
#include "cpu/common/group_table.hpp"
#include "cpu/common/routes.hpp"
#include "cpu/common/sample.hpp"
#include "cpu/common/splitters.hpp"
#include "cpu/common/tiles.hpp"

namespace uniq::cpu {
namespace {

/// The partitions' sizes then differ by about a quarter.
constexpr std::size_t samples_per_partition = 16;

/// Cuts many small arrays from a few blocks, which are large enough for huge pages.
template <class T>
class Slabs {
 public:
  /// For up to about `total` elements.
  Slabs(core::Pool& pool, std::size_t total) : pool_(pool), slab_size_(total / 16) {}

  T* take(std::size_t size) {
    const std::scoped_lock lock(mutex_);
    if (slabs_.empty() || used_ + size > slabs_.back().size()) {
      slabs_.emplace_back(pool_, std::max(size, slab_size_));
      used_ = 0;
    }
    return slabs_.back().data() + std::exchange(used_, used_ + size);
  }

 private:
  core::Pool& pool_;
  std::size_t slab_size_;
  std::mutex mutex_;
  core::PoolVector<core::Scratch<T>> slabs_{pool_};
  std::size_t used_ = 0;
};

/// A cell's answer is its group's rank in its partition.
template <class Key, class Pos>
class RangePartitions {
 public:
  RangePartitions(core::Job<Key>& job, const Splitters<Key>& splitters)
      : job_(job),
        tiles_(job, splitters.partitions(), core::needs_positions(job),
               [&](std::span<const Key> keys, Place* out) { splitters.classify(keys, out); }),
        found_(job.pool, splitters.partitions()),
        keys_(job.pool, job.size),
        numbers_(job.pool, job.size) {}

  void run() {
    core::Claims partitions = core::Claims::balanced(tiles_.partitions(), tiles_.workers());
    core::run_workers(tiles_.workers(), [&](std::size_t /*worker*/) {
      Worker worker{Table(job_.pool), core::RadixSorter<Key, Pos>(job_.pool)};
      partitions.for_each([&](std::size_t partition) { answer(partition, worker); });
    });

    std::size_t groups = 0;
    for (Found& found : found_) found.earlier = std::exchange(groups, groups + found.size);
    const core::GroupWriter<Key> out = job_.open_groups(groups);
    core::parallel_for(
        job_.call, found_.size(),
        [&](std::size_t begin, std::size_t end) {
          for (const Found& found : std::span(found_).subspan(begin, end - begin)) {
            out.set_all(found.earlier, {found.keys, found.size}, found.counts, found.first);
          }
        },
        groups / found_.size());

    if (!job_.inverse) return;
    core::Claims tiles = core::Claims::balanced(tiles_.count(), tiles_.workers());
    core::run_workers(tiles_.workers(), [&](std::size_t /*worker*/) {
      const core::Scratch<Pos> ids(job_.pool, tiles_.tile_size());
      tiles.for_each([&](std::size_t tile) { replay(tile, ids.data()); });
    });
  }

 private:
  using Cell = typename Tiles<Key, Pos>::Cell;
  using Table = GroupTable<Cell, Pos>;

  /// A partition's groups, in order.
  struct Found {
    std::size_t size;
    std::size_t earlier;
    Key* keys;
    Pos* counts;  ///< Null if they are all 1, or not wanted.
    Pos* first;
  };

  struct Worker {
    Table table;
    core::RadixSorter<Key, Pos> sorter;
    core::Scratch<Key> keys{};
    core::Scratch<Pos> ranks{};
    // Of its last partition, which is the best guess for the next.
    std::size_t size = 0;
    std::size_t groups = 0;
  };

  void answer(std::size_t partition, Worker& worker) {
    const std::size_t size = tiles_.keys_in(partition);
    found_[partition] = {};
    if (size == 0) return;
    // Hashing first pays from about two keys in a group. A much larger partition has a hot key.
    const bool few_duplicates = 2 * worker.groups > worker.size && size < 4 * worker.size;
    if (few_duplicates && !job_.options.first_index) {
      found_[partition] = sort_whole(partition, size, worker);
    } else {
      found_[partition] = sort_groups(partition, size, worker);
    }
    worker.size = size;
    worker.groups = found_[partition].size;
  }

  Found room_for(std::size_t groups, std::size_t size) {
    return {groups, 0, keys_.take(groups),
            job_.options.counts && groups < size ? numbers_.take(groups) : nullptr,
            job_.options.first_index ? numbers_.take(groups) : nullptr};
  }

  Found sort_groups(std::size_t partition, std::size_t size, Worker& worker) {
    Table& table = worker.table;
    table.reset(worker.groups + worker.groups / 2 + core::block_size, size);
    tiles_.for_each_piece(partition, [&](std::size_t at, std::span<Cell> cells, std::size_t ahead) {
      std::array<Pos, core::block_size> ids;
      table.add(cells, at, ids.data(), tiles_.cells() + ahead);
      if (job_.inverse) std::copy_n(ids.data(), cells.size(), cells.data());
    });

    const auto groups = table.groups();
    Key* const keys = worker.keys.at_least(job_.pool, groups.size());
    for (std::size_t id = 0; id < groups.size(); ++id) keys[id] = static_cast<Key>(groups[id].key);
    const Found found = room_for(groups.size(), size);
    const Pos* const ids = worker.sorter.sort({keys, groups.size()}, found.keys);
    Pos* const ranks = worker.ranks.at_least(job_.pool, groups.size());
    for (std::size_t rank = 0; rank < groups.size(); ++rank) {
      const auto& group = groups[ids[rank]];
      ranks[ids[rank]] = static_cast<Pos>(rank);
      if (found.counts) found.counts[rank] = group.count;
      if (found.first) found.first[rank] = static_cast<Pos>(tiles_.position(group.first));
    }
    if (job_.inverse) {
      tiles_.for_each_piece(partition, [&](std::size_t, std::span<Cell> cells, std::size_t) {
        for (Cell& cell : cells) cell = ranks[cell];
      });
    }
    return found;
  }

  Found sort_whole(std::size_t partition, std::size_t size, Worker& worker) {
    Key* const keys = worker.keys.at_least(job_.pool, 2 * size);
    Key* next = keys;
    tiles_.for_each_piece(partition, [&](std::size_t, std::span<Cell> cells, std::size_t ahead) {
      for (std::size_t i = 0; i < cells.size(); i += 64 / sizeof(Cell)) {
        __builtin_prefetch(tiles_.cells() + ahead + i);
      }
      next =
          std::ranges::transform(cells, next, [](Cell cell) { return static_cast<Key>(cell); }).out;
    });

    Key* const sorted = keys + size;
    const Pos* const origins = worker.sorter.sort({keys, size}, sorted);
    const auto key_at = [sorted](std::size_t i) { return sorted[i]; };
    const Found found =
        room_for(core::vectorised([=] { return core::count_runs(size, key_at); }), size);
    Pos* const ranks = worker.ranks.at_least(job_.pool, size);
    if (found.size == size) {
      std::copy_n(sorted, size, found.keys);
      for (std::size_t i = 0; job_.inverse && i < size; ++i) {
        ranks[origins[i]] = static_cast<Pos>(i);
      }
    } else {
      std::size_t rank = 0;
      Pos count = 0;
      for (std::size_t i = 0; i < size; ++i) {  // Without a branch on the keys.
        const Pos starts = i > 0 && sorted[i] != sorted[i - 1];
        rank += starts;
        count = (count & (starts - 1)) + 1;
        found.keys[rank] = sorted[i];
        if (found.counts) found.counts[rank] = count;
        ranks[origins[i]] = static_cast<Pos>(rank);
      }
    }
    if (job_.inverse) {
      const Pos* rank = ranks;
      tiles_.for_each_piece(partition, [&](std::size_t, std::span<Cell> cells, std::size_t) {
        std::copy_n(rank, cells.size(), cells.data());
        rank += cells.size();
      });
    }
    return found;
  }

  void replay(std::size_t tile, Pos* ids) const {
    const Cell* const cells = tiles_.cells();
    const Place* const places = tiles_.places();
    std::size_t at = tiles_.begin(tile);
    for (std::size_t partition = 0; partition < found_.size(); ++partition) {
      const std::size_t earlier = found_[partition].earlier;
      for (const std::size_t end = tiles_.segment(tile, partition + 1); at < end; ++at) {
        ids[places[at]] = static_cast<Pos>(earlier + cells[at]);
      }
    }
    core::store(job_.inverse, tiles_.begin(tile), at - tiles_.begin(tile),
                [ids](std::size_t i) { return ids[i]; });
  }

  core::Job<Key>& job_;
  Tiles<Key, Pos> tiles_;
  core::Scratch<Found> found_;
  Slabs<Key> keys_;
  Slabs<Pos> numbers_;
};

}  // namespace

template <class Key, class Pos>
void range_partition_route(core::Job<Key>& job) {
  job.pool.route = "range partitions";
  const std::size_t partitions = Tiles<Key, Pos>::partitions_for(job);
  const Splitters<Key> splitters(
      job.pool, Sample<Key>(job, samples_per_partition * partitions).keys(), partitions);
  RangePartitions<Key, Pos>(job, splitters).run();
}

template void range_partition_route<std::uint32_t, std::uint32_t>(core::Job<std::uint32_t>&);
template void range_partition_route<std::uint32_t, std::uint64_t>(core::Job<std::uint32_t>&);
template void range_partition_route<std::uint64_t, std::uint32_t>(core::Job<std::uint64_t>&);
template void range_partition_route<std::uint64_t, std::uint64_t>(core::Job<std::uint64_t>&);

}  // namespace uniq::cpu

// partitioned_hash in sorted order. The keys are split by range, so a group's rank is its rank
// within its partition plus the number of groups in earlier partitions. A partition with many
// duplicates is hashed, and only its groups are sorted. A partition with few is sorted whole.
//
// The groups stay in scratch memory until their total is known. Each takes a key, and a count and a
// first position if those are needed.
#include "cpu/partition/range_partitions.hpp"

#include <algorithm>
#include <array>
#include <mutex>

#include "cpu/cached/sorted_groups.hpp"
#include "cpu/partition/splitters.hpp"
#include "cpu/partition/tiles.hpp"
#include "cpu/sample.hpp"
#include "cpu/table/group_table.hpp"
#include "emit/emit_runs.hpp"
#include "emit/rank_keys.hpp"

namespace uniq::cpu {
namespace {

/// With this many samples for each partition, the partitions' sizes differ by about a quarter.
constexpr std::size_t samples_per_partition = 16;

/// Cuts many small arrays from a few blocks, which are large enough for huge pages.
template <class T>
class Slabs {
 public:
  /// `total` is about the most elements that will be taken.
  Slabs(detail::Pool& pool, std::size_t total) : pool_(pool), slab_size_(total / 16) {}

  T* take(std::size_t size) {
    const std::scoped_lock lock(mutex_);
    if (slabs_.empty() || used_ + size > slabs_.back().size()) {
      slabs_.emplace_back(pool_, std::max(size, slab_size_));
      used_ = 0;
    }
    return slabs_.back().data() + std::exchange(used_, used_ + size);
  }

 private:
  detail::Pool& pool_;
  std::size_t slab_size_;
  std::mutex mutex_;
  detail::PoolVector<detail::Scratch<T>> slabs_{pool_};
  std::size_t used_ = 0;
};

/// Once a partition is grouped, each of its entries holds its group's rank within the partition.
template <class Key, class Pos>
class RangePartitions {
 public:
  RangePartitions(detail::Job<Key>& job, const Splitters<Key>& splitters)
      : job_(job),
        tiles_(job, splitters.partitions(), detail::needs_positions(job),
               [&](std::span<const Key> keys, PartitionId* out) { splitters.classify(keys, out); }),
        found_(job.pool, splitters.partitions()),
        keys_(job.pool, job.size),
        numbers_(job.pool, job.size) {}

  void run() {
    detail::WorkQueue partitions =
        detail::WorkQueue::balanced(tiles_.partitions(), tiles_.workers());
    detail::run_workers(tiles_.workers(), [&](std::size_t /*worker*/) {
      Worker worker{Table(job_.state), SortedGroups<Key>(job_.state)};
      partitions.for_each([&](std::size_t partition) { group_partition(partition, worker); });
    });

    std::size_t groups = 0;
    for (PartitionGroups& found : found_) {
      found.earlier = std::exchange(groups, groups + found.size);
    }
    const detail::GroupWriter<Key> out = job_.open_groups(groups);
    detail::parallel_for(
        job_.call, found_.size(),
        [&](std::size_t begin, std::size_t end) {
          for (const PartitionGroups& found : std::span(found_).subspan(begin, end - begin)) {
            write_groups(found, out);
          }
        },
        groups / found_.size());

    if (!job_.inverse) return;
    detail::WorkQueue tiles = detail::WorkQueue::balanced(tiles_.count(), tiles_.workers());
    detail::run_workers(tiles_.workers(), [&](std::size_t /*worker*/) {
      const detail::Scratch<Pos> ids(job_.pool, tiles_.tile_size());
      tiles.for_each([&](std::size_t tile) { write_tile(tile, ids.data()); });
    });
  }

 private:
  using Entry = typename Tiles<Key, Pos>::Entry;
  using Table = GroupTable<Entry, Pos>;

  /// A partition's groups, in order.
  struct PartitionGroups {
    std::size_t size;
    std::size_t earlier;
    Key* keys;
    Pos* counts;  ///< Null if they are all 1, or not wanted.
    Pos* first;
  };

  struct Worker {
    Table table;
    SortedGroups<Key> sorter;
    detail::Scratch<Key> keys{};
    detail::Scratch<Pos> numbers{};
    PartitionSize previous{};  ///< The best guess for the next partition.
  };

  void group_partition(std::size_t partition, Worker& worker) {
    const std::size_t size = tiles_.keys_in(partition);
    found_[partition] = {};
    if (size == 0) return;
    found_[partition] = tiles_.suits_a_table(size, worker.previous)
                            ? sort_groups(partition, size, worker)
                            : sort_whole(partition, size, worker);
    worker.previous = {size, found_[partition].size};
  }

  PartitionGroups room_for(std::size_t groups, std::size_t size) {
    return {groups, 0, keys_.take(groups),
            job_.options.counts && groups < size ? numbers_.take(groups) : nullptr,
            job_.options.first_index ? numbers_.take(groups) : nullptr};
  }

  PartitionGroups sort_groups(std::size_t partition, std::size_t size, Worker& worker) {
    Table& table = worker.table;
    table.reset(worker.previous.groups + worker.previous.groups / 2 + detail::block_size, size);
    tiles_.for_each_piece(partition,
                          [&](std::size_t at, std::span<Entry> entries, std::size_t ahead) {
                            std::array<Pos, detail::block_size> ids;
                            table.add(entries, at, ids.data(), tiles_.entries() + ahead);
                            if (job_.inverse) {
                              std::copy_n(ids.data(), entries.size(), entries.data());
                            }
                          });

    const auto groups = table.groups();
    const PartitionGroups found = room_for(groups.size(), size);
    Pos* const ranks = worker.numbers.at_least(job_.pool, groups.size());
    detail::rank_keys<Key, Pos>(
        job_.state, groups.size(),
        [groups](std::size_t id) { return static_cast<Key>(groups[id].key); },
        [&](std::size_t rank, std::size_t id, Key key) {
          ranks[id] = static_cast<Pos>(rank);
          found.keys[rank] = key;
          if (found.counts) found.counts[rank] = groups[id].count;
          if (found.first) found.first[rank] = static_cast<Pos>(tiles_.position(groups[id].first));
        });
    if (job_.inverse) {
      tiles_.for_each_piece(partition, [&](std::size_t, std::span<Entry> entries, std::size_t) {
        for (Entry& entry : entries) entry = ranks[entry];
      });
    }
    return found;
  }

  PartitionGroups sort_whole(std::size_t partition, std::size_t size, Worker& worker) {
    Key* const keys = worker.keys.at_least(job_.pool, size);
    tiles_.gather(partition, keys);
    const auto groups = worker.sorter.find({keys, size}, detail::needs_positions(job_));
    const PartitionGroups found = room_for(groups.size, size);
    std::copy_n(groups.keys, groups.size, found.keys);
    for (std::size_t id = 0; found.counts && id < groups.size; ++id) {
      found.counts[id] = groups.count(id);
    }
    if (found.first) {
      Pos* const positions = worker.numbers.at_least(job_.pool, size);
      tiles_.gather_positions(partition, positions);
      for (std::size_t i = size; i-- > 0;) found.first[groups.ids[i]] = positions[i];
    }
    if (job_.inverse) tiles_.scatter(partition, groups.ids);
    return found;
  }

  static void write_groups(const PartitionGroups found, const detail::GroupWriter<Key>& out) {
    out.set_values(found.earlier, found.size, [=](std::size_t i) { return found.keys[i]; });
    detail::store(out.outputs.counts, found.earlier, found.size,
                  [=](std::size_t i) { return found.counts ? found.counts[i] : 1; });
    detail::store(out.outputs.first_index, found.earlier, found.size,
                  [=](std::size_t i) { return found.first[i]; });
  }

  void write_tile(std::size_t tile, Pos* ids) const {
    const Entry* const entries = tiles_.entries();
    const TileIndex* const tile_indices = tiles_.tile_indices();
    std::size_t at = tiles_.begin(tile);
    for (std::size_t partition = 0; partition < found_.size(); ++partition) {
      const std::size_t earlier = found_[partition].earlier;
      for (const std::size_t end = tiles_.segment(tile, partition + 1); at < end; ++at) {
        ids[tile_indices[at]] = static_cast<Pos>(earlier + entries[at]);
      }
    }
    detail::store(job_.inverse, tiles_.begin(tile), at - tiles_.begin(tile),
                  [ids](std::size_t i) { return ids[i]; });
  }

  detail::Job<Key>& job_;
  Tiles<Key, Pos> tiles_;
  detail::Scratch<PartitionGroups> found_;
  Slabs<Key> keys_;
  Slabs<Pos> numbers_;
};

}  // namespace

template <class Key, class Pos>
void range_partition_route(detail::Job<Key>& job) {
  job.state.route = "range partitions";
  const std::size_t partitions = Tiles<Key, Pos>::partitions_for(job);
  const Splitters<Key> splitters(
      job.pool, Sample<Key>(job, samples_per_partition * partitions).keys(), partitions);
  RangePartitions<Key, Pos>(job, splitters).run();
}

template void range_partition_route<std::uint32_t, std::uint32_t>(detail::Job<std::uint32_t>&);
template void range_partition_route<std::uint32_t, std::uint64_t>(detail::Job<std::uint32_t>&);
template void range_partition_route<std::uint64_t, std::uint32_t>(detail::Job<std::uint64_t>&);
template void range_partition_route<std::uint64_t, std::uint64_t>(detail::Job<std::uint64_t>&);

}  // namespace uniq::cpu

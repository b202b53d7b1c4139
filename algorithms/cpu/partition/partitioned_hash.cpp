// Splits the keys into partitions that fit the cache (tiles.hpp), groups each partition on
// its own, and puts the results back in input order. Every stage runs on all threads.
//
// For first and any order, the keys are partitioned by hash. Each key learns the position of its
// group's first key, and the rank of that position among all first positions is the group's id.
// Sorted order partitions by range instead, in range_partitions.cpp.
//
// The expected time is O(n). Scratch memory is about 3 bytes per element, plus a key per element
// unless the inverse has a key's width. It wins once the groups no longer fit the cache. Below that
// it loses to flat_hash, since it makes two more passes. Keys of 8 and 16 bits have too few values
// to split, and go to direct addressing.
#include "cpu/partition/partitioned_hash.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <limits>
#include <thread>

#include "call/hash.hpp"
#include "cpu/cached/repeat_finder.hpp"
#include "cpu/direct.hpp"
#include "cpu/hash32.hpp"
#include "cpu/partition/range_partitions.hpp"
#include "cpu/partition/tiles.hpp"
#include "cpu/table/group_table.hpp"
#include "emit/position_ranks.hpp"
#include "runtime/isa.hpp"

namespace uniq::cpu {
namespace {

template <class Key>
auto by_hash(std::size_t partitions) {
  // This seed differs from the tables' seed. Otherwise the keys of a partition would share the bits
  // that choose their slots.
  const std::uint64_t seed = detail::hash(detail::hash_seed(), 1);
  const int shift = 32 - std::countr_zero(partitions);
  return [seed, shift](std::span<const Key> keys, PartitionId* out) {
    detail::vectorised([keys, out, seed, shift] {
      for (std::size_t i = 0; i < keys.size(); ++i) {
        out[i] = static_cast<PartitionId>(hash32(keys[i], seed) >> shift);
      }
    });
  };
}

/// Once a partition is grouped, each of its entries holds a result: the position of its group's
/// first key. The first key's own entry holds its position plus the number of other keys in the
/// group. So a key is the first of its group exactly if its result is not below its position, and
/// the difference gives the count. The sum is less than n, so it always fits.
template <class Key, class Pos>
class HashPartitions {
 public:
  explicit HashPartitions(detail::Job<Key>& job)
      : job_(job),
        tiles_(job, Split::partitions_for(job), /*keep_tile_indices=*/true,
               by_hash<Key>(Split::partitions_for(job))),
        firsts_(job.pool, job.size) {}

  void run() {
    std::atomic<std::size_t> groups = 0;
    detail::WorkQueue partitions =
        detail::WorkQueue::balanced(tiles_.partitions(), tiles_.workers());
    detail::run_workers(tiles_.workers(), [&](std::size_t /*worker*/) {
      Worker worker{Table(job_.state), RepeatFinder<Key>(job_.state)};
      partitions.for_each(
          [&](std::size_t partition) { groups += group_partition(partition, worker); });
    });

    const detail::GroupOutputs<Key> out = job_.open_groups(groups).outputs;
    if (tiles_.workers() > 1) touch_pages(out, groups);
    detail::WorkQueue tiles(tiles_.count(), 1);
    detail::run_workers(tiles_.workers(), [&](std::size_t /*worker*/) {
      const detail::Scratch<Pos> results(job_.pool, tiles_.tile_size());
      tiles.for_each([&](std::size_t tile) { write_tile(tile, results.data(), out); });
    });
  }

 private:
  using Split = Tiles<Key, Pos>;
  using Entry = typename Split::Entry;
  using Table = GroupTable<Entry, Pos>;

  struct Worker {
    Table table;
    RepeatFinder<Key> finder;
    detail::Scratch<Key> keys{};
    detail::Scratch<Pos> numbers{};
    PartitionSize previous{};  ///< The best guess for the next partition.
  };

  /// Groups one partition, and returns the number of its groups.
  std::size_t group_partition(std::size_t partition, Worker& worker) const {
    const std::size_t size = tiles_.keys_in(partition);
    if (size == 0) return 0;
    const std::size_t groups = tiles_.suits_a_table(size, worker.previous)
                                   ? group_with_table(partition, size, worker)
                                   : group_whole(partition, size, worker);
    worker.previous = {size, groups};
    return groups;
  }

  std::size_t group_with_table(std::size_t partition, std::size_t size, Worker& worker) const {
    Table& table = worker.table;
    table.reset(worker.previous.groups + worker.previous.groups / 8 + detail::block_size, size);
    Pos* const first_of_id = worker.numbers.at_least(job_.pool, size);
    tiles_.for_each_piece(
        partition, [&](std::size_t at, std::span<Entry> entries, std::size_t ahead) {
          std::array<Pos, detail::block_size> ids;
          const std::size_t known = table.size();
          table.add(entries, at, ids.data(), tiles_.entries() + ahead);
          if (table.size() > known) tiles_.prefetch_tile_indices(ahead, entries.size());
          for (std::size_t id = known; id < table.size(); ++id) {
            first_of_id[id] = static_cast<Pos>(tiles_.position(table.groups()[id].first));
          }
          for (std::size_t i = 0; i < entries.size(); ++i) entries[i] = first_of_id[ids[i]];
        });
    for (const auto& group : table.groups()) tiles_.entries()[group.first] += group.count - 1;
    return table.size();
  }

  std::size_t group_whole(std::size_t partition, std::size_t size, Worker& worker) const {
    Key* const keys = worker.keys.at_least(job_.pool, size);
    tiles_.gather(partition, keys);
    const auto [first_of, repeats] = worker.finder.find({keys, size});
    Pos* const results = worker.numbers.at_least(job_.pool, size);
    tiles_.gather_positions(partition, results);
    // Every position of a first key is read before any count is added to it.
#pragma GCC unroll 4
    for (const std::uint32_t i : repeats) results[i] = results[first_of[i]];
    if (job_.options.counts) {
#pragma GCC unroll 4
      for (const std::uint32_t i : repeats) ++results[first_of[i]];
    }
    tiles_.scatter(partition, results);
    return size - repeats.size();
  }

  /// Faults in the pages of the outputs, each on one thread. The threads later write neighbouring
  /// tiles, and if two of them met on a fresh huge page, both would wait for the system to clear
  /// it.
  void touch_pages(const detail::GroupOutputs<Key> out, std::size_t groups) const {
    constexpr std::size_t groups_per_page = 512;
    detail::parallel_for(job_.call, groups, [out](std::size_t begin, std::size_t end) {
      for (std::size_t id = begin; id < end; id += groups_per_page) out.set(id, 0, 0, 0);
    });
  }

  void write_tile(std::size_t tile, Pos* results, const detail::GroupOutputs<Key> out) {
    const std::size_t begin = tiles_.begin(tile);
    const std::size_t size = tiles_.end(tile) - begin;
    const Entry* const entries = tiles_.entries() + begin;
    const TileIndex* const tile_indices = tiles_.tile_indices() + begin;
    for (std::size_t i = 0; i < size; ++i) results[tile_indices[i]] = static_cast<Pos>(entries[i]);
    firsts_.mark_where(begin, size, [results, begin](std::size_t i) {
      return results[i] >= static_cast<Pos>(begin + i);
    });

    // Ranks need the number of groups in all earlier tiles. Tiles are handed out in order, so the
    // tile before this one is already under way, and the wait is short.
    const std::size_t first_word = detail::PositionRanks::words_for(begin);
    const std::size_t end_word = detail::PositionRanks::words_for(begin + size);
    while (ranked_tiles_.load(std::memory_order_acquire) != tile) std::this_thread::yield();
    const std::size_t earlier = ranked_groups_;
    ranked_groups_ = firsts_.count_marks(first_word, end_word, earlier);
    const bool all_first = ranked_groups_ - earlier == size;
    ranked_tiles_.store(tile + 1, std::memory_order_release);

    const Key* const elements = job_.elements();
    if (all_first) {
      std::copy_n(elements + begin, size, out.values + earlier);
      detail::store(out.counts, earlier, size,
                    [=](std::size_t i) { return results[i] - (begin + i) + 1; });
      detail::store(out.first_index, earlier, size, [=](std::size_t i) { return begin + i; });
      detail::store(job_.inverse, begin, size, [=](std::size_t i) { return earlier + i; });
      return;
    }
    firsts_.for_each_mark(first_word, end_word, [=](std::size_t position, std::size_t id) {
      out.set(id, elements[position], results[position - begin] - position + 1, position);
    });
    job_.inverse.with_type([&](auto* inverse) {
      firsts_.rank_all(inverse + begin, size, [results, begin](std::size_t i) {
        return std::min(results[i], static_cast<Pos>(begin + i));
      });
    });
  }

  detail::Job<Key>& job_;
  Split tiles_;
  detail::PositionRanks firsts_;
  std::atomic<std::size_t> ranked_tiles_ = 0;
  std::size_t ranked_groups_ = 0;
};

template <class Key, class Pos>
struct PartitionedHash {
  static void run(detail::Job<Key>& job) { partition_route<Key, Pos>(job); }
};

}  // namespace

template <class Key, class Pos>
void partition_route(detail::Job<Key>& job) {
  if constexpr (sizeof(Key) <= 2) {
    constexpr Key highest = std::numeric_limits<Key>::max();
    direct_route<Key, Pos>(job, {0, highest}, std::size_t{highest} + 1);
  } else if (job.options.order == Order::sorted) {
    range_partition_route<Key, Pos>(job);
  } else {
    job.state.route = "hash partitions";
    HashPartitions<Key, Pos>(job).run();
  }
}

#define UNIQ_INSTANTIATE(Key, Pos) template void partition_route<Key, Pos>(detail::Job<Key>&);
UNIQ_FOR_EACH_KEY_AND_POS(UNIQ_INSTANTIATE)
#undef UNIQ_INSTANTIATE

}  // namespace uniq::cpu

namespace uniq::definitions {

extern const detail::Definition partitioned_hash{
    .name = "partitioned_hash",
    .description = "Cache-sized partitions on all threads: by hash, or by range for sorted order",
    .kernel = detail::cpu_kernel<cpu::PartitionedHash>,
    .origin = Origin::ours,
};

}  // namespace uniq::definitions

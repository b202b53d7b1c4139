// Splits the keys into partitions whose tables fit the cache (common/tiles.hpp), finds each one's
// groups on its own, and puts the answers back in input order. Every stage runs on all threads.
//
// For first and any order, the partitions are by hash. Each key learns the position of its group's
// first key, and the rank of that position among all first positions is the group's id. Sorted
// order needs partitions by range, in common/range_partitions.cpp.
//
// Expected O(n) time. Scratch memory is about 3 bytes per element, plus a key unless the inverse
// has a key's width. It wins once the groups leave the cache, and costs two passes more than
// flat_hash below that. 8- and 16-bit keys have too few values to split, and go to direct
// addressing.
#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <limits>
#include <thread>

#include "core/hash.hpp"
#include "core/isa.hpp"
#include "core/position_ranks.hpp"
#include "core/registry.hpp"
#include "cpu/common/group_table.hpp"
#include "cpu/common/hash32.hpp"
#include "cpu/common/repeat_filter.hpp"
#include "cpu/common/routes.hpp"
#include "cpu/common/tiles.hpp"

namespace uniq::cpu {
namespace {

template <class Key>
auto by_hash(std::size_t partitions) {
  // Not the tables' seed, or the keys of a partition would share the bits that choose their slots.
  const std::uint64_t seed = core::hash(core::hash_seed(), 1);
  const int shift = 32 - std::countr_zero(partitions);
  return [seed, shift](std::span<const Key> keys, Place* out) {
    core::vectorised([keys, out, seed, shift] {
      for (std::size_t i = 0; i < keys.size(); ++i) {
        out[i] = static_cast<Place>(hash32(keys[i], seed) >> shift);
      }
    });
  };
}

/// A cell's answer is the position of its group's first key. For that key itself, it is its own
/// position plus the number of the others, which is never less than its position and always fits.
template <class Key, class Pos>
class HashPartitions {
 public:
  explicit HashPartitions(core::Job<Key>& job)
      : job_(job),
        tiles_(job, Split::partitions_for(job), /*keep_places=*/true,
               by_hash<Key>(Split::partitions_for(job))),
        firsts_(job.pool, job.size) {}

  void run() {
    std::atomic<std::size_t> groups = 0;
    core::Claims partitions = core::Claims::balanced(tiles_.partitions(), tiles_.workers());
    core::run_workers(tiles_.workers(), [&](std::size_t /*worker*/) {
      Worker worker{Table(job_.pool), RepeatFilter(job_.pool)};
      partitions.for_each([&](std::size_t partition) { groups += answer(partition, worker); });
    });

    const core::GroupOutputs<Key> out = job_.open_groups(groups).outputs;
    if (tiles_.workers() > 1) touch_pages(out, groups);
    core::Claims tiles(tiles_.count(), 1);
    core::run_workers(tiles_.workers(), [&](std::size_t /*worker*/) {
      const core::Scratch<Pos> answers(job_.pool, tiles_.tile_size());
      tiles.for_each([&](std::size_t tile) { replay(tile, answers.data(), out); });
    });
  }

 private:
  using Split = Tiles<Key, Pos>;
  using Cell = typename Split::Cell;
  using Table = GroupTable<Cell, Pos>;

  struct Worker {
    Table table;
    RepeatFilter filter;
    core::Scratch<Pos> suspects{};
    core::Scratch<Pos> numbers{};
    // Of its last partition. By hash, the next is much the same, unless it has a hot key.
    std::size_t size = 0;
    std::size_t groups = 0;
  };

  /// Returns the number of its groups.
  std::size_t answer(std::size_t partition, Worker& worker) const {
    const std::size_t size = tiles_.keys_in(partition);
    if (size == 0) return 0;
    // The filter pays if it clears at least half of the keys.
    const bool mostly_single = 4 * worker.groups > 3 * worker.size && size < 2 * worker.size;
    worker.groups = mostly_single ? answer_filtered(partition, size, worker)
                                  : answer_by_table(partition, size, worker);
    worker.size = size;
    return worker.groups;
  }

  std::size_t answer_by_table(std::size_t partition, std::size_t size, Worker& worker) const {
    Table& table = worker.table;
    table.reset(worker.groups + worker.groups / 8 + core::block_size, size);
    Pos* const first_of_id = worker.numbers.at_least(job_.pool, size);
    tiles_.for_each_piece(partition, [&](std::size_t at, std::span<Cell> cells, std::size_t ahead) {
      std::array<Pos, core::block_size> ids;
      const std::size_t known = table.size();
      table.add(cells, at, ids.data(), tiles_.cells() + ahead);
      if (table.size() > known) tiles_.prefetch_places(ahead, cells.size());
      for (std::size_t id = known; id < table.size(); ++id) {
        first_of_id[id] = static_cast<Pos>(tiles_.position(table.groups()[id].first));
      }
      for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = first_of_id[ids[i]];
    });
    for (const auto& group : table.groups()) tiles_.cells()[group.first] += group.count - 1;
    return table.size();
  }

  /// Each key is first answered as a group of its own. Those that may repeat then go to the table.
  std::size_t answer_filtered(std::size_t partition, std::size_t size, Worker& worker) const {
    Cell* const all = tiles_.cells();
    worker.filter.reset(size);
    tiles_.for_each_piece(partition, [&](std::size_t at, std::span<Cell> cells, std::size_t ahead) {
      tiles_.prefetch_places(at, cells.size());
      worker.filter.template note<Cell>(cells, all + ahead);
    });

    Table& table = worker.table;
    table.reset(table.size() + core::block_size, size);
    Pos* const suspects = worker.suspects.at_least(job_.pool, size + 1);
    Pos* const ids = worker.numbers.at_least(job_.pool, size);
    std::size_t count = 0;
    std::size_t added = 0;
    std::array<Cell, 2 * core::block_size> keys;
    const auto add_keys = [&](std::size_t most) {
      const std::size_t taken = std::min(most, count - added);
      table.add({keys.data(), taken}, added, ids + added, keys.data());
      added += taken;
      std::copy_n(keys.data() + taken, count - added, keys.data());
    };
    tiles_.for_each_piece(partition, [&](std::size_t at, std::span<Cell> cells, std::size_t) {
      const Pos* const end = worker.filter.sift(cells.size(), at, suspects + count);
      for (; suspects + count < end; ++count) keys[count - added] = all[suspects[count]];
      if (count - added >= core::block_size) add_keys(core::block_size);
      tiles_.store_positions(at, cells);
    });
    add_keys(core::block_size);

    // From the back, so that a first key's position is read before its count is added.
    for (std::size_t i = count; i-- > 0;) {
      const auto& group = table.groups()[ids[i]];
      all[suspects[i]] = all[suspects[group.first]] + (group.first == i ? group.count - 1 : 0);
    }
    return size - count + table.size();
  }

  /// The threads replay neighbouring tiles. If two meet on a fresh huge page, both wait to clear
  /// it.
  void touch_pages(const core::GroupOutputs<Key> out, std::size_t groups) const {
    constexpr std::size_t groups_per_page = 512;
    core::parallel_for(job_.call, groups, [out](std::size_t begin, std::size_t end) {
      for (std::size_t id = begin; id < end; id += groups_per_page) out.set(id, 0, 0, 0);
    });
  }

  void replay(std::size_t tile, Pos* answers, const core::GroupOutputs<Key> out) {
    const std::size_t begin = tiles_.begin(tile);
    const std::size_t size = tiles_.end(tile) - begin;
    const Cell* const cells = tiles_.cells() + begin;
    const Place* const places = tiles_.places() + begin;
    for (std::size_t i = 0; i < size; ++i) answers[places[i]] = static_cast<Pos>(cells[i]);
    firsts_.mark_where(begin, size, [answers, begin](std::size_t i) {
      return answers[i] >= static_cast<Pos>(begin + i);
    });

    // Tiles are claimed in order, so the one before is under way, and is seldom waited for.
    const std::size_t first_word = core::PositionRanks::words_for(begin);
    const std::size_t end_word = core::PositionRanks::words_for(begin + size);
    while (ranked_tiles_.load(std::memory_order_acquire) != tile) std::this_thread::yield();
    const std::size_t earlier = ranked_groups_;
    ranked_groups_ = firsts_.count_marks(first_word, end_word, earlier);
    const bool all_first = ranked_groups_ - earlier == size;
    ranked_tiles_.store(tile + 1, std::memory_order_release);

    const Key* const elements = job_.elements();
    if (all_first) {
      std::copy_n(elements + begin, size, out.values + earlier);
      core::store(out.counts, earlier, size,
                  [=](std::size_t i) { return answers[i] - (begin + i) + 1; });
      core::store(out.first_index, earlier, size, [=](std::size_t i) { return begin + i; });
      core::store(job_.inverse, begin, size, [=](std::size_t i) { return earlier + i; });
      return;
    }
    firsts_.for_each_mark(first_word, end_word, [=](std::size_t position, std::size_t id) {
      out.set(id, elements[position], answers[position - begin] - position + 1, position);
    });
    job_.inverse.with_type([&](auto* inverse) {
      firsts_.rank_all(inverse + begin, size, [answers, begin](std::size_t i) {
        return std::min(answers[i], static_cast<Pos>(begin + i));
      });
    });
  }

  core::Job<Key>& job_;
  Split tiles_;
  core::PositionRanks firsts_;
  std::atomic<std::size_t> ranked_tiles_ = 0;
  std::size_t ranked_groups_ = 0;
};

template <class Key, class Pos>
struct PartitionedHash {
  static void run(core::Job<Key>& job) { partition_route<Key, Pos>(job); }
};

}  // namespace

template <class Key, class Pos>
void partition_route(core::Job<Key>& job) {
  if constexpr (sizeof(Key) <= 2) {
    constexpr Key highest = std::numeric_limits<Key>::max();
    direct_route<Key, Pos>(job, {0, highest}, std::size_t{highest} + 1);
  } else if (job.options.order == Order::sorted) {
    range_partition_route<Key, Pos>(job);
  } else {
    job.pool.route = "hash partitions";
    HashPartitions<Key, Pos>(job).run();
  }
}

#define UNIQ_INSTANTIATE(Key, Pos) template void partition_route<Key, Pos>(core::Job<Key>&);
UNIQ_FOR_EACH_KEY_AND_POS(UNIQ_INSTANTIATE)
#undef UNIQ_INSTANTIATE

}  // namespace uniq::cpu

const uniq::core::Definition uniq::builtin::partitioned_hash{
    .name = "partitioned_hash",
    .description = "Cache-sized partitions on all threads: by hash, or by range for sorted order",
    .kernel = core::cpu_kernel<cpu::PartitionedHash>,
};

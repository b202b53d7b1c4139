// Each thread groups its part of the input in its own hash table (group_table.hpp), and the tables
// are then merged. Ids are given by first occurrence, and sorted order sorts only the groups.
//
// The head of the input first goes through one table, which every thread then copies. If there are
// few groups, the head has them all. They are then sorted at once if need be, so every thread
// writes final ids and the inverse is written only once. Otherwise a second pass renumbers the ids
// that changed.
//
// The expected time is O(n), plus O(k log k) for sorted order. Scratch memory is proportional to k
// for each thread. It wins while a table fits the cache, and loses to partitioned_hash beyond that.
#include "cpu/table/flat_hash.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <optional>

#include "cpu/table/group_table.hpp"
#include "emit/emit_groups.hpp"
#include "runtime/parallel.hpp"

namespace uniq::cpu {
namespace {

/// The first blocks are short, so that the table soon learns whether most keys are new.
constexpr std::size_t first_block = 24;
/// The head ends when this many keys for each known group have passed without a new group. A group
/// that is as common as the others is then still missed once in 3000 times.
constexpr std::size_t quiet_keys_per_group = 8;
/// The head runs on one thread, so its length is at most a thread's part divided by this.
constexpr std::size_t head_share = 8;
/// A thread that has less than 1/last_share of its keys left finishes, which is cheaper than giving
/// up.
constexpr std::size_t last_share = 8;

template <class Key, class Pos>
class Tables {
 public:
  Tables(detail::Job<Key>& job, TablePlan plan)
      : job_(job),
        plan_(plan),
        workers_(detail::workers_for(job.call, job.size)),
        table_(job.state) {
    table_.reset(plan.expected_groups, job.max_groups());
  }

  bool run() {
    if (job_.inverse && (workers_ > 1 || job_.options.order == Order::sorted)) add_head();
    if (workers_ == 1) {
      add_part(table_, head_, job_.size);
    } else if (!gave_up_) {
      add_parts();
    }
    if (!gave_up_) emit();
    return !gave_up_;
  }

 private:
  using Table = GroupTable<Key, Pos>;
  using Group = typename Table::Group;

  /// A part of the input whose ids in the inverse are not those of `table_`.
  struct Translation {
    std::size_t begin;
    std::size_t end;
    detail::Scratch<Pos> new_id;
  };

  /// Adds one block of keys from `begin` on, and returns where the block ends.
  std::size_t add_block(Table& table, std::size_t begin, std::size_t end) {
    std::array<Key, detail::block_size> buffer;
    std::array<Pos, detail::block_size> ids;
    const std::size_t size =
        std::min({job_.tuning.table_block, first_block + 3 * begin, end - begin});
    const std::span keys(buffer.data(), size);
    job_.load(begin, keys);
    table.add(keys, begin, ids.data(), job_.block_after(begin));
    detail::store(job_.inverse, begin, keys.size(), [&ids](std::size_t i) { return ids[i]; });
    return begin + keys.size();
  }

  void add_head() {
    const std::size_t longest = job_.size / (head_share * workers_);
    std::size_t last_new = 0;
    while (head_ + job_.tuning.table_block <= longest) {
      const std::size_t known = table_.size();
      head_ = add_block(table_, head_, longest);
      if (table_.size() > known) last_new = head_;
      if (table_.size() > plan_.max_groups) {
        gave_up_ = true;
        return;
      }
      if (head_ - last_new >= quiet_keys_per_group * table_.size()) {
        if (job_.options.order != Order::sorted) return;
        detail::renumber(job_.inverse, 0, head_, table_.sort().data());
        sorted_groups_ = table_.size();
        return;
      }
    }
  }

  void add_part(Table& table, std::size_t begin, std::size_t end) {
    const std::size_t nearly_done = end - (end - begin) / last_share;
    while (begin < end && !gave_up_.load(std::memory_order_relaxed)) {
      begin = add_block(table, begin, end);
      if (table.size() > plan_.max_groups && begin < nearly_done) gave_up_ = true;
    }
  }

  std::size_t part_begin(std::size_t part) const {
    return head_ + (job_.size - head_) * part / workers_;
  }

  void add_parts() {
    detail::PoolVector<std::optional<Table>> tables(job_.pool, workers_);
    detail::run_workers(workers_, [&](std::size_t part) {
      Table table(job_.state);
      table.copy(table_);
      if (part > 0) {
        for (Group& group : table.groups()) group.count = 0;
      }
      add_part(table, part_begin(part), part_begin(part + 1));
      tables[part] = std::move(table);
    });
    if (gave_up_) return;
    const std::size_t shared = table_.size();
    table_ = std::move(*tables[0]);
    for (std::size_t part = 1; part < workers_; ++part) {
      detail::Scratch<Pos> new_id = merge(tables[part]->groups(), shared);
      if (job_.inverse && new_id.size() > shared) {
        translations_.push_back({part_begin(part), part_begin(part + 1), std::move(new_id)});
      }
    }
  }

  /// Adds another table's groups to `table_`, and returns the id that each has there. The first
  /// `shared` groups came from the head, and keep their ids.
  detail::Scratch<Pos> merge(std::span<const Group> groups, std::size_t shared) {
    detail::Scratch<Pos> new_id(job_.pool, groups.size());
    for (std::size_t id = 0; id < shared; ++id) {
      table_.groups()[id].count += groups[id].count;
      new_id[id] = static_cast<Pos>(id);
    }
    std::array<Key, detail::block_size> keys;
    for (std::size_t begin = shared; begin < groups.size(); begin += keys.size()) {
      const auto block = groups.subspan(begin, std::min(keys.size(), groups.size() - begin));
      std::ranges::transform(block, keys.begin(), &Group::key);
      const std::size_t known = table_.size();
      table_.add({keys.data(), block.size()}, 0, &new_id[begin], keys.data());
      for (std::size_t i = 0; i < block.size(); ++i) {
        Group& merged = table_.groups()[new_id[begin + i]];
        merged.count += block[i].count - 1;
        if (new_id[begin + i] >= known) merged.first = block[i].first;
      }
    }
    return new_id;
  }

  void emit() {
    const Group& first = table_.groups().front();
    const auto id_order =
        table_.size() == sorted_groups_ ? detail::IdOrder::by_key : detail::IdOrder::by_first;
    const detail::Scratch<Pos> rank = detail::Groups<Key, Pos>{
        table_.size(),
        id_order,
        {&first.key, sizeof first},
        {&first.count, sizeof first},
        {&first.first, sizeof first}}.write(job_);
    if (rank.size() == 0 && translations_.empty()) return;
    for (std::size_t i = 0; rank.size() > 0 && i < translations_.size(); ++i) {
      for (Pos& id : translations_[i].new_id) id = rank[id];
    }
    detail::parallel_for(job_.call, job_.size, [&](std::size_t begin, std::size_t end) {
      const auto renumber_up_to = [&](std::size_t stop, const Pos* new_id) {
        stop = std::clamp(stop, begin, end);
        if (new_id != nullptr) detail::renumber(job_.inverse, begin, stop, new_id);
        begin = stop;
      };
      for (const Translation& part : translations_) {
        renumber_up_to(part.begin, rank.data());
        renumber_up_to(part.end, part.new_id.data());
      }
      renumber_up_to(end, rank.data());
    });
  }

  detail::Job<Key>& job_;
  TablePlan plan_;
  std::size_t workers_;
  Table table_;
  std::size_t head_ = 0;
  std::size_t sorted_groups_ = 0;
  detail::PoolVector<Translation> translations_{job_.pool};
  std::atomic<bool> gave_up_ = false;
};

template <class Key, class Pos>
struct FlatHash {
  static void run(detail::Job<Key>& job) {
    table_route<Key, Pos>(job, {});
    job.state.route = {};
  }
};

}  // namespace

template <class Key, class Pos>
bool table_route(detail::Job<Key>& job, TablePlan plan) {
  job.state.route = "table";
  return Tables<Key, Pos>(job, plan).run();
}

#define UNIQ_INSTANTIATE(Key, Pos) \
  template bool table_route<Key, Pos>(detail::Job<Key>&, TablePlan);
UNIQ_FOR_EACH_KEY_AND_POS(UNIQ_INSTANTIATE)
#undef UNIQ_INSTANTIATE

}  // namespace uniq::cpu

namespace uniq::definitions {

extern const detail::Definition flat_hash{
    .name = "flat_hash",
    .description = "A flat table for each thread, sized by the groups seen; sorts only the groups",
    .kernel = detail::cpu_kernel<cpu::FlatHash>,
    .origin = Origin::ours,
};

}  // namespace uniq::definitions

#include "emit/emit_groups.hpp"

#include "emit/position_ranks.hpp"
#include "emit/rank_keys.hpp"
#include "runtime/parallel.hpp"

namespace uniq::detail {
namespace {

template <class Key, class Pos>
void write_unranked(Job<Key>& job, const Groups<Key, Pos> groups) {
  const GroupWriter<Key> out = job.open_groups(groups.size);
  for (std::size_t id = 0; id < groups.size; ++id) {
    out.set(id, groups.keys[id], groups.counts[id], groups.first[id]);
  }
}

/// Fills `rank_of_id` unless it is null.
template <class Key, class Pos>
void write_by_key(Job<Key>& job, const Groups<Key, Pos> groups, Pos* rank_of_id) {
  const GroupWriter<Key> out = job.open_groups(groups.size);
  rank_keys<Key, Pos>(
      job.state, groups.size, [keys = groups.keys](std::size_t id) { return keys[id]; },
      [=](std::size_t rank, std::size_t id, Key key) {
        out.set(rank, key, groups.counts[id], groups.first[id]);
        if (rank_of_id != nullptr) rank_of_id[id] = static_cast<Pos>(rank);
      });
}

template <class Key, class Pos>
void write_by_first(Job<Key>& job, const Groups<Key, Pos> groups, Pos* rank_of_id) {
  PositionRanks ranks(job.pool, job.size);
  for (std::size_t id = 0; id < groups.size; ++id) ranks.mark(groups.first[id]);
  ranks.count_marks();
  const GroupWriter<Key> out = job.open_groups(groups.size);
  for (std::size_t id = 0; id < groups.size; ++id) {
    const std::size_t rank = ranks.rank(groups.first[id]);
    out.set(rank, groups.keys[id], groups.counts[id], groups.first[id]);
    if (rank_of_id != nullptr) rank_of_id[id] = static_cast<Pos>(rank);
  }
}

bool satisfies(IdOrder id_order, Order order) {
  switch (order) {
    case Order::sorted: return id_order == IdOrder::by_key;
    case Order::first: return id_order == IdOrder::by_first;
    case Order::consecutive:  // No kernel sees it.
    case Order::any: break;
  }
  return id_order != IdOrder::arbitrary;
}

}  // namespace

template <class Key, class Pos>
Scratch<Pos> Groups<Key, Pos>::write(Job<Key>& job) const {
  if (satisfies(id_order, job.options.order)) {
    write_unranked(job, *this);
    return {};
  }
  Scratch<Pos> rank_of_id(job.pool, job.inverse ? size : 0);
  if (job.options.order == Order::sorted) {
    write_by_key(job, *this, rank_of_id.data());
  } else {
    write_by_first(job, *this, rank_of_id.data());
  }
  return rank_of_id;
}

template <class Key, class Pos>
void Groups<Key, Pos>::emit(Job<Key>& job, bool parallel) const {
  const Scratch<Pos> rank_of_id = write(job);
  if (rank_of_id.size() == 0) return;
  const auto to_ranks = [&](std::size_t begin, std::size_t end) {
    renumber(job.inverse, begin, end, rank_of_id.data());
  };
  if (parallel) {
    parallel_for(job.call, job.size, to_ranks);
  } else {
    to_ranks(0, job.size);
  }
}

#define UNIQ_INSTANTIATE(Key, Pos) template struct Groups<Key, Pos>;
UNIQ_FOR_EACH_KEY_AND_POS(UNIQ_INSTANTIATE)
#undef UNIQ_INSTANTIATE

}  // namespace uniq::detail

#include "core/emit_groups.hpp"

#include <algorithm>

#include "core/key_sort.hpp"
#include "core/parallel.hpp"
#include "core/position_ranks.hpp"

namespace uniq::core {
namespace {

template <class Pos>
std::size_t entry(const Pos* array, std::size_t id) {
  return array != nullptr ? array[id] : 0;
}

template <class Key, class Pos>
void write_unranked(Job<Key>& job, const Groups<Key, Pos> groups) {
  const GroupWriter<Key> out = job.open_groups(groups.size);
  for (std::size_t id = 0; id < groups.size; ++id) {
    out.set(id, groups.keys[id], entry(groups.counts, id), entry(groups.first, id));
  }
}

/// Fills `rank_of_id` unless it is null.
template <class Key, class Pos>
void write_by_key(Job<Key>& job, const Groups<Key, Pos> groups, Pos* rank_of_id) {
  const SortedKeys<Key, Pos> sorted(job.pool, groups.size, [&](std::size_t begin, auto keys) {
    std::copy_n(groups.keys + begin, keys.size(), keys.begin());
  });
  const GroupWriter<Key> out = job.open_groups(groups.size);
  for (std::size_t rank = 0; rank < groups.size; ++rank) {
    const Pos id = sorted.positions[rank];
    out.set(rank, sorted.keys[rank], entry(groups.counts, id), entry(groups.first, id));
    if (rank_of_id != nullptr) rank_of_id[id] = static_cast<Pos>(rank);
  }
}

template <class Key, class Pos>
void write_by_first(Job<Key>& job, const Groups<Key, Pos> groups, Pos* rank_of_id) {
  PositionRanks ranks(job.pool, job.size);
  for (std::size_t id = 0; id < groups.size; ++id) ranks.mark(groups.first[id]);
  ranks.count_marks();
  const GroupWriter<Key> out = job.open_groups(groups.size);
  for (std::size_t id = 0; id < groups.size; ++id) {
    const std::size_t rank = ranks.rank(groups.first[id]);
    out.set(rank, groups.keys[id], entry(groups.counts, id), groups.first[id]);
    if (rank_of_id != nullptr) rank_of_id[id] = static_cast<Pos>(rank);
  }
}

bool satisfies(Arrangement arrangement, Order order) {
  switch (order) {
    case Order::sorted: return arrangement == Arrangement::by_key;
    case Order::first: return arrangement == Arrangement::by_first;
    case Order::any: break;
  }
  return arrangement != Arrangement::arbitrary;
}

}  // namespace

template <class Key, class Pos>
void Groups<Key, Pos>::emit(Job<Key>& job, bool parallel) const {
  if (satisfies(arrangement, job.options.order)) {
    write_unranked(job, *this);
    return;
  }
  const Scratch<Pos> rank_of_id(job.pool, job.inverse ? size : 0);
  if (job.options.order == Order::sorted) {
    write_by_key(job, *this, rank_of_id.data());
  } else {
    write_by_first(job, *this, rank_of_id.data());
  }
  if (!job.inverse) return;

  const auto renumber = [&](std::size_t begin, std::size_t end) {
    const IndexArray inverse = job.inverse;
    const Pos* ranks = rank_of_id.data();
    for (std::size_t i = begin; i < end; ++i) inverse.set(i, ranks[inverse.get(i)]);
  };
  if (parallel) {
    parallel_for(job.call, job.size, renumber);
  } else {
    renumber(0, job.size);
  }
}

template struct Groups<std::uint8_t, std::uint32_t>;
template struct Groups<std::uint8_t, std::uint64_t>;
template struct Groups<std::uint16_t, std::uint32_t>;
template struct Groups<std::uint16_t, std::uint64_t>;
template struct Groups<std::uint32_t, std::uint32_t>;
template struct Groups<std::uint32_t, std::uint64_t>;
template struct Groups<std::uint64_t, std::uint32_t>;
template struct Groups<std::uint64_t, std::uint64_t>;

}  // namespace uniq::core

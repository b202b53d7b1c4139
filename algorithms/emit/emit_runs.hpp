// The last stage of a backend that has sorted the keys: compare neighbours, and write the outputs.
#pragma once

#include <algorithm>
#include <cstddef>

#include "call/job.hpp"
#include "emit/inverse_scatter.hpp"
#include "emit/position_ranks.hpp"

namespace uniq::detail {

/// Whether a sort must carry each key's position.
template <class Key>
bool needs_positions(const Job<Key>& job) {
  return job.options.inverse || job.needs_first();
}

/// Calls `visit(begin, end)` for each run of equal keys.
template <class KeyAt, class Visit>
void for_each_run(std::size_t size, KeyAt key_at, Visit visit) {
  for (std::size_t begin = 0; begin < size;) {
    const auto key = key_at(begin);
    std::size_t end = begin + 1;
    while (end < size && key_at(end) == key) ++end;
    visit(begin, end);
    begin = end;
  }
}

template <class KeyAt>
std::size_t count_runs(std::size_t size, KeyAt key_at) {
  std::size_t runs = 1;
  for (std::size_t i = 1; i < size; ++i) runs += key_at(i) != key_at(i - 1) ? 1 : 0;
  return runs;
}

/// Writes the outputs of a job that does not need positions. `key_at(i)` is the i-th smallest key.
template <class Key, class KeyAt>
void emit_runs(Job<Key>& job, KeyAt key_at) {
  const GroupWriter<Key> out = job.open_groups(count_runs(job.size, key_at));
  std::size_t group = 0;
  for_each_run(job.size, key_at, [&](std::size_t begin, std::size_t end) {
    out.set(group++, key_at(begin), end - begin, 0);
  });
}

/// Writes the outputs of any job. `position_at(i)` is where the i-th smallest key came from. The
/// sort need not have been stable.
template <class Key, class KeyAt, class PositionAt>
void emit_runs(Job<Key>& job, KeyAt key_at, PositionAt position_at) {
  const std::size_t size = job.size;
  const bool needs_first = job.needs_first();
  const auto first_of = [&](std::size_t begin, std::size_t end) {
    std::size_t first = position_at(begin);
    for (std::size_t i = begin + 1; needs_first && i < end; ++i) {
      first = std::min<std::size_t>(first, position_at(i));
    }
    return first;
  };

  const bool by_first = job.options.order == Order::first;
  PositionRanks ranks(job.pool, by_first ? size : 0);
  if (by_first) {
    for_each_run(size, key_at,
                 [&](std::size_t begin, std::size_t end) { ranks.mark(first_of(begin, end)); });
    ranks.count_marks();
  }

  const std::size_t runs = count_runs(size, key_at);
  const GroupWriter<Key> out = job.open_groups(runs);
  const InverseScatter inverse(job.state, job.inverse, job.options.index_type, size, runs);
  std::size_t run = 0;
  for_each_run(size, key_at, [&](std::size_t begin, std::size_t end) {
    const std::size_t first = first_of(begin, end);
    const std::size_t group = by_first ? ranks.rank(first) : run++;
    out.set(group, key_at(begin), end - begin, first);
    inverse.set(begin, end, position_at, group);
  });
  inverse.finish();
}

}  // namespace uniq::detail

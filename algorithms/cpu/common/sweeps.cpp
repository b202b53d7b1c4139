// For a short input with a handful of groups: one vectorised sweep of the keys for each group. It
// needs no scratch memory, and setting up a table would cost more than all the sweeps.
#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "core/key_order.hpp"
#include "cpu/common/routes.hpp"

namespace uniq::cpu {
namespace {

/// A count then fits the narrowest key, so that a sweep works in lanes of one width.
constexpr std::size_t most_swept_keys = 255;
/// It gives up as soon as the groups so far hold less than their share of the keys.
constexpr std::size_t most_sweeps = 24;

/// Marks the keys that equal `wanted`, and counts them.
template <class Key>
std::size_t sweep(std::span<const Key> keys, Key wanted, Key mark, Key* marks) {
  return core::vectorised([=] {
    Key count = 0;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const auto equal = static_cast<Key>(keys[i] == wanted ? ~Key{0} : 0);
      marks[i] |= static_cast<Key>(equal & mark);
      count = static_cast<Key>(count - equal);
    }
    return count;
  });
}

}  // namespace

template <class Key>
bool sweep_route(core::Job<Key>& job) {
  if (job.size > most_swept_keys) return false;
  std::array<Key, most_swept_keys> buffer;
  const std::span keys(buffer.data(), job.size);
  job.load(0, keys);
  std::array<Key, most_swept_keys> marks;  // One more than the id, or 0 before the key's sweep.
  std::fill_n(marks.data(), job.size, 0);

  std::array<std::size_t, most_sweeps> counts;
  std::array<std::size_t, most_sweeps> first;
  std::size_t groups = 0;
  for (std::size_t swept = 0, next = 0; swept < job.size;) {
    while (marks[next] != 0) ++next;
    first[groups] = next;
    counts[groups] = sweep<Key>(keys, keys[next], static_cast<Key>(groups + 1), marks.data());
    swept += counts[groups++];
    if (swept * most_sweeps < groups * job.size) return false;
  }

  job.pool.route = "sweeps";
  const core::GroupWriter<Key> out = job.open_groups(groups);
  std::array<std::uint8_t, most_sweeps + 1> rank_of_mark;
  const auto write = [&](std::size_t rank, std::size_t id, Key key) {
    out.set(rank, key, counts[id], first[id]);
    rank_of_mark[id + 1] = static_cast<std::uint8_t>(rank);
  };
  const auto key_of = [&](std::size_t id) { return keys[first[id]]; };
  if (job.options.order == Order::sorted) {
    core::rank_keys<Key, std::uint32_t>(job.pool, groups, key_of, write);
  } else {
    for (std::size_t id = 0; id < groups; ++id) write(id, id, key_of(id));
  }
  core::store(job.inverse, 0, job.size, [&](std::size_t i) { return rank_of_mark[marks[i]]; });
  return true;
}

template bool sweep_route(core::Job<std::uint8_t>&);
template bool sweep_route(core::Job<std::uint16_t>&);
template bool sweep_route(core::Job<std::uint32_t>&);
template bool sweep_route(core::Job<std::uint64_t>&);

}  // namespace uniq::cpu

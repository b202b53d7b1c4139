// The route for a short input with a handful of groups: one vectorised pass over the keys for each
// group. It needs no scratch memory, and setting up a table would cost more than all the passes.
// `Workspace::route` reports it as "sweeps".
#include "cpu/brute_force.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "emit/rank_keys.hpp"

namespace uniq::cpu {
namespace {

/// With at most this many keys a count fits the narrowest key type, so a pass works in vector lanes
/// of one width.
constexpr std::size_t max_brute_force_keys = 255;
/// The route gives up as soon as the groups so far are too small to cover the input in this many
/// passes.
constexpr std::size_t max_passes = 24;

/// Marks the keys that equal `wanted`, and counts them.
template <class Key>
std::size_t mark_equal(std::span<const Key> keys, Key wanted, Key mark, Key* marks) {
  return detail::vectorised([=] {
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
bool brute_force_route(detail::Job<Key>& job) {
  if (job.size > max_brute_force_keys) return false;
  std::array<Key, max_brute_force_keys> buffer;
  const std::span keys(buffer.data(), job.size);
  job.load(0, keys);
  // Each key's group id plus one, or 0 until its group is found.
  std::array<Key, max_brute_force_keys> marks;
  std::fill_n(marks.data(), job.size, 0);

  std::array<std::size_t, max_passes> counts;
  std::array<std::size_t, max_passes> first;
  std::size_t groups = 0;
  for (std::size_t covered = 0, next = 0; covered < job.size;) {
    while (marks[next] != 0) ++next;
    first[groups] = next;
    counts[groups] = mark_equal<Key>(keys, keys[next], static_cast<Key>(groups + 1), marks.data());
    covered += counts[groups++];
    if (covered * max_passes < groups * job.size) return false;
  }

  job.state.route = "sweeps";
  const detail::GroupWriter<Key> out = job.open_groups(groups);
  std::array<std::uint8_t, max_passes + 1> rank_of_mark;
  const auto write = [&](std::size_t rank, std::size_t id, Key key) {
    out.set(rank, key, counts[id], first[id]);
    rank_of_mark[id + 1] = static_cast<std::uint8_t>(rank);
  };
  const auto key_of = [&](std::size_t id) { return keys[first[id]]; };
  if (job.options.order == Order::sorted) {
    detail::rank_keys<Key, std::uint32_t>(job.state, groups, key_of, write);
  } else {
    for (std::size_t id = 0; id < groups; ++id) write(id, id, key_of(id));
  }
  detail::store(job.inverse, 0, job.size, [&](std::size_t i) { return rank_of_mark[marks[i]]; });
  return true;
}

template bool brute_force_route(detail::Job<std::uint8_t>&);
template bool brute_force_route(detail::Job<std::uint16_t>&);
template bool brute_force_route(detail::Job<std::uint32_t>&);
template bool brute_force_route(detail::Job<std::uint64_t>&);

}  // namespace uniq::cpu

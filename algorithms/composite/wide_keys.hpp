// Groups elements that do not fit one integer. The backend groups their hashes, and each element is
// then compared with the first of its group, so a collision costs time and never merges two.
// Sorted order sorts only the groups, or lets the backend sort the elements' first 8 bytes after
// their common prefix, if those tell them apart. `Wide` has:
//
// - `hash(begin, end, keys)`, which sets keys[i] to a ByteHasher's hash, or to an exact key below
//   `hashed_bit`;
// - `equal(a, b)`, which compares the elements at two positions;
// - `digit(position, offset)`, the 8 bytes from `offset` on, as an integer that sorts as they do;
// - `less(a, b, offset)`, which compares two elements whose digits agree before `offset`;
// - `shared_prefix(a, b, offset, most)`, the offset, from `offset` up to `most`, at which two such
//   elements first differ or one of them ends.
#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <span>

#include "call/hash.hpp"
#include "composite/grouping.hpp"
#include "emit/emit_groups.hpp"
#include "runtime/call_state.hpp"
#include "runtime/parallel.hpp"
#include "sort/key_sort.hpp"
#include "sort/merge_sort.hpp"

namespace uniq::detail {

inline constexpr std::uint64_t hashed_bit = std::uint64_t{1} << 63;

struct ByteHasher {
  explicit ByteHasher(const Call& call)
      : mask(CallState::of(call.workspace).tuning.wide_hash_mask) {}

  std::uint64_t operator()(const void* data, std::size_t bytes) const {
    return (hash_bytes(data, bytes, seed) & mask) | hashed_bit;
  }

  std::uint64_t seed = hash_seed();
  std::uint64_t mask;
};

/// Calls `visit(i)` for each i in [begin, end) where `chosen(i)` is true. The chosen indices are
/// listed first without branches, since a branch for each would often be mispredicted.
template <class Chosen, class Visit>
void for_each_chosen(std::size_t begin, std::size_t end, Chosen chosen, Visit visit) {
  std::array<std::uint16_t, block_size> list;
  for (; begin < end; begin += block_size) {
    const std::size_t size = std::min(block_size, end - begin);
    std::size_t count = 0;
    for (std::size_t i = 0; i < size; ++i) {
      list[count] = static_cast<std::uint16_t>(i);
      count += chosen(begin + i) ? 1 : 0;
    }
    for (const std::size_t i : std::span(list.data(), count)) visit(begin + i);
  }
}

/// The ids of the groups in the order of the outputs. Empty if they are in that order already.
using GroupPermutation = Scratch<std::uint64_t>;

template <class Wide>
class WideGroups {
 public:
  /// An element is as much work as `weight` integers.
  WideGroups(const Wide& wide, Grouping& groups, std::size_t weight)
      : wide_(wide),
        groups_(groups),
        state_(CallState::of(groups.call.workspace)),
        weight_(weight) {}

  GroupPermutation find(Kernel kernel) {
    if (groups_.call.options.order == Order::consecutive) {
      find_runs(kernel);
      return {};
    }
    find_by_hash(kernel);
    return arrange(IdOrder::by_first);
  }

  /// Tries to find the groups in sorted order with one call of the kernel, on the first 8 bytes of
  /// each element after the prefix that all share. It returns false if two different elements start
  /// alike. A sample usually shows that at once; otherwise the call is wasted.
  bool find_by_start(Kernel kernel) {
    const std::size_t start = shared_prefix(groups_.elements, std::identity(), 0);
    if (!sample_differs_at(start)) return false;
    const Scratch<std::uint64_t> keys(state_.pool, groups_.elements);
    for_all([&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) keys[i] = wide_.digit(i, start);
    });
    groups_.find(kernel, keys.data(), Order::sorted, /*needs_inverse=*/true);
    return !collided([](std::size_t /*i*/) { return true; });
  }

  /// Returns the permutation that puts the groups in the order asked for. Their ids are `now` in
  /// the order `by_first` or `by_key`.
  GroupPermutation arrange(IdOrder now) const {
    const Order order = groups_.call.options.order;
    if (order != (now == IdOrder::by_first ? Order::sorted : Order::first)) return {};
    GroupPermutation ids(state_.pool, groups_.size);
    std::iota(ids.begin(), ids.end(), 0);
    if (order == Order::sorted) {
      sort(ids, 0, max_levels);
    } else {
      sort_by(ids, [this](std::size_t id) { return groups_.first.get(id); });
    }
    return ids;
  }

 private:
  /// Elements that still tie after this many sorts by a digit are sorted by comparison, which is
  /// then cheaper.
  static constexpr std::size_t max_levels = 16;

  /// For `consecutive` order. It builds one byte for each element, which flips wherever two
  /// neighbours differ. The runs of those bytes are the runs of the elements.
  void find_runs(Kernel kernel) {
    const Scratch<std::uint8_t> steps(state_.pool, groups_.elements);
    for_all([&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) steps[i] = i > 0 && !wide_.equal(i - 1, i);
    });
    std::inclusive_scan(steps.begin(), steps.end(), steps.begin(), std::bit_xor());
    groups_.find(kernel, steps.data(), Order::consecutive, /*needs_inverse=*/false);
  }

  /// Groups the hashes in first order, which does not depend on the hash seed. If two different
  /// elements have the same hash, all elements are ranked by a comparison sort instead.
  void find_by_hash(Kernel kernel) {
    const Scratch<std::uint64_t> keys(state_.pool, groups_.elements);
    for_all([&](std::size_t begin, std::size_t end) { wide_.hash(begin, end, keys.data()); });
    groups_.find(kernel, keys.data(), Order::first, /*needs_inverse=*/true);
    if (!collided([all = keys.data()](std::size_t i) { return all[i] >= hashed_bit; })) return;
    rank_exactly(keys.data());
    groups_.find(kernel, keys.data(), Order::first, /*needs_inverse=*/false);
    state_.route = "a comparison sort, after two hashes collided";
  }

  /// Returns the length of the prefix that `count` elements share, which is at least `offset`.
  template <class PositionAt>
  std::size_t shared_prefix(std::size_t count, PositionAt position_at, std::size_t offset) const {
    const std::size_t first = position_at(0);
    std::size_t shared = wide_.shared_prefix(first, position_at(count - 1), offset,
                                             std::numeric_limits<std::size_t>::max());
    for (std::size_t i = 1; i < count && shared > offset; ++i) {
      shared = wide_.shared_prefix(first, position_at(i), offset, shared);
    }
    return shared;
  }

  bool sample_differs_at(std::size_t start) const {
    // If most elements start like some other element, a sample of this size is likely to hold such
    // a pair.
    const auto size = static_cast<std::size_t>(2 * std::sqrt(groups_.elements));
    struct Pick {
      std::uint64_t start;
      std::size_t position;
    };
    const Scratch<Pick> picks(state_.pool, size);
    for (std::size_t i = 0; i < size; ++i) {
      const std::size_t position = (hash(i, 0) >> 8) % groups_.elements;
      picks[i] = {wide_.digit(position, start), position};
    }
    std::ranges::sort(picks, {}, &Pick::start);
    const auto clash = [this](const Pick& a, const Pick& b) {
      return a.start == b.start && !wide_.equal(a.position, b.position);
    };
    return std::ranges::adjacent_find(picks, clash) == picks.end();
  }

  /// Whether some element i with `in_doubt(i)` differs from the first element of its group.
  template <class InDoubt>
  bool collided(InDoubt in_doubt) const {
    if (groups_.size == groups_.elements) return false;
    std::atomic<bool> found = false;
    for_all([&](std::size_t begin, std::size_t end) {
      for_each_chosen(
          begin, end, in_doubt,
          [&found, wide = wide_, first = groups_.first, ids = groups_.inverse](std::size_t i) {
            if (!wide.equal(i, first.get(ids.get(i)))) found = true;
          });
    });
    return found;
  }

  void rank_exactly(std::uint64_t* ranks) const {
    const Scratch<std::uint64_t> order(state_.pool, groups_.elements);
    std::iota(order.begin(), order.end(), 0);
    merge_sort(state_.pool, order,
               [this](std::size_t a, std::size_t b) { return wide_.less(a, b, 0); });
    std::uint64_t rank = 0;
    for (std::size_t i = 0; i < order.size(); ++i) {
      if (i > 0 && !wide_.equal(order[i - 1], order[i])) ++rank;
      ranks[order[i]] = rank;
    }
  }

  /// Sorts groups whose digits agree before `offset`. It recurses at most `levels` deep.
  void sort(std::span<std::uint64_t> ids, std::size_t offset, std::size_t levels) const {
    const IndexArray first = groups_.first;
    offset = shared_prefix(ids.size(), [&](std::size_t i) { return first.get(ids[i]); }, offset);
    if (ids.size() <= state_.tuning.compared_groups || levels == 0) {
      merge_sort(state_.pool, ids, [&](std::size_t a, std::size_t b) {
        return wide_.less(first.get(a), first.get(b), offset);
      });
      return;
    }
    const auto digits =
        sort_by(ids, [&](std::size_t id) { return wide_.digit(first.get(id), offset); });
    for (std::size_t begin = 0, end = 1; begin < ids.size(); begin = end++) {
      while (end < ids.size() && digits[end] == digits[begin]) ++end;
      if (end - begin > 1) sort(ids.subspan(begin, end - begin), offset + 8, levels - 1);
    }
  }

  /// Sorts the ids by `key_of(id)`, and returns the sorted keys.
  template <class KeyOf>
  Scratch<std::uint64_t> sort_by(std::span<std::uint64_t> ids, KeyOf key_of) const {
    const auto load = [&](std::size_t begin, std::span<std::uint64_t> keys) {
      for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = key_of(ids[begin + i]);
    };
    SortedKeys<std::uint64_t, std::uint64_t> sorted(state_, ids.size(), load);
    for (std::uint64_t& position : sorted.positions) position = ids[position];
    std::ranges::copy(sorted.positions, ids.begin());
    return std::move(sorted.keys);
  }

  template <class Body>
  void for_all(const Body& body) const {
    parallel_for(groups_.call, groups_.elements, body, weight_);
  }

  const Wide& wide_;
  Grouping& groups_;
  CallState& state_;
  std::size_t weight_;
};

/// Writes the counts and first indices as `order` permutes them, and renumbers the inverse to
/// match. It works only on the host.
void write_indices(const Grouping& groups, const GroupPermutation& order);

/// Maps each index of the values to the input position of the element to copy there. Hot loops hold
/// it by value.
class FirstPositions {
 public:
  FirstPositions(const Grouping& groups, const GroupPermutation& order)
      : first_(groups.first), ids_(order.data()) {}

  std::size_t operator[](std::size_t rank) const {
    return first_.get(ids_ != nullptr ? ids_[rank] : rank);
  }

 private:
  IndexArray first_;
  const std::uint64_t* ids_;
};

}  // namespace uniq::detail

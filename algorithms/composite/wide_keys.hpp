// Groups elements that do not fit one integer. The backend groups their hashes, and each element is
// then compared with the first of its group, so a collision costs time and never merges two.
// Sorted order sorts only the groups, or lets the backend sort the elements' first 8 bytes if those
// tell them apart. `Wide` has:
//
// - `hash(begin, end, keys)`, which sets keys[i] to a ByteHasher's hash, or to an exact key below
//   `hashed_bit`;
// - `equal(a, b)` and `less(a, b)`, which compare the elements at two positions;
// - `digit(position, level)`, the 8 bytes from 8 * level on, as an integer that sorts as they do.
#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdint>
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
  /// each element. It returns false if two different elements start alike. A sample usually shows
  /// that at once; otherwise the call is wasted.
  bool find_by_start(Kernel kernel) {
    if (!sample_differs_at_start()) return false;
    const Scratch<std::uint64_t> keys(state_.pool, groups_.elements);
    for_all([&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) keys[i] = wide_.digit(i, 0);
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
      sort(ids, 0);
    } else {
      sort_by(ids, [this](std::size_t id) { return groups_.first.get(id); });
    }
    return ids;
  }

 private:
  /// Elements that still tie after this many 8-byte digits are sorted by comparison, which is then
  /// cheaper.
  static constexpr std::size_t max_levels = 8;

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

  bool sample_differs_at_start() const {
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
      picks[i] = {wide_.digit(position, 0), position};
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
               [this](std::size_t a, std::size_t b) { return wide_.less(a, b); });
    std::uint64_t rank = 0;
    for (std::size_t i = 0; i < order.size(); ++i) {
      if (i > 0 && !wide_.equal(order[i - 1], order[i])) ++rank;
      ranks[order[i]] = rank;
    }
  }

  // NOLINTNEXTLINE(misc-no-recursion): at most `max_levels` deep.
  void sort(std::span<std::uint64_t> ids, std::size_t level) const {
    const IndexArray first = groups_.first;
    if (ids.size() <= state_.tuning.compared_groups || level == max_levels) {
      merge_sort(state_.pool, ids, [&](std::size_t a, std::size_t b) {
        return wide_.less(first.get(a), first.get(b));
      });
      return;
    }
    const auto digits =
        sort_by(ids, [&](std::size_t id) { return wide_.digit(first.get(id), level); });
    for (std::size_t begin = 0, end = 1; begin < ids.size(); begin = end++) {
      while (end < ids.size() && digits[end] == digits[begin]) ++end;
      if (end - begin > 1) sort(ids.subspan(begin, end - begin), level + 1);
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

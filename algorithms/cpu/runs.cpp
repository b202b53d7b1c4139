// Groups runs of equal neighbours. That serves `consecutive` order, and input that is already in
// order, with no table and no sort. One pass counts the runs and checks the order, and a second
// pass writes them. Both run on all threads.
#include "cpu/runs.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>
#include <optional>

#include "call/changing_input.hpp"
#include "runtime/isa.hpp"
#include "runtime/parallel.hpp"

namespace uniq::cpu {
namespace {

enum class Direction : std::uint8_t { ascending, descending, any };

template <class Key>
class RunFinder {
 public:
  /// If `splits_nans` is true, each NaN is a run of its own.
  RunFinder(detail::Job<Key>& job, Direction direction, bool splits_nans)
      : job_(job),
        direction_(direction),
        splits_nans_(splits_nans),
        workers_(detail::workers_for(job.call, job.size)),
        ends_before_(job.pool, workers_ + 1) {}

  /// Returns the number of runs, or nothing if the keys do not go in the expected direction.
  std::optional<std::size_t> count() {
    std::atomic<bool> ordered = true;
    detail::run_workers(workers_, [&](std::size_t part) { count_ends(part, ordered); });
    if (!ordered) return std::nullopt;
    std::exclusive_scan(ends_before_.begin(), ends_before_.end(), ends_before_.begin(),
                        std::size_t{0});
    return ends_before_[workers_];
  }

  /// Writes the inverse, and calls `set(group, key, count, first)` for each run.
  template <class Set>
  void write(Set set) {
    detail::run_workers(workers_, [&](std::size_t part) { write_part(part, set); });
  }

 private:
  static constexpr Key nan_key = detail::Codec<Key>::nan_key;

  std::size_t part_begin(std::size_t part) const { return job_.size * part / workers_; }

  /// Calls `visit(first position, keys, size)` for each block of a part, until it returns false.
  /// `keys[size]` is the key after the block. At the end of the input, it repeats the last key.
  template <class Visit>
  void for_each_block(std::size_t part, Visit visit) {
    std::array<Key, detail::block_size + 1> keys;
    const std::size_t end = part_begin(part + 1);
    for (std::size_t begin = part_begin(part); begin < end; begin += detail::block_size) {
      const std::size_t size = std::min(detail::block_size, end - begin);
      job_.load(begin, {keys.data(), size});
      keys[size] = begin + size < job_.size ? job_.key_at(begin + size) : keys[size - 1];
      if (!visit(begin, keys.data(), size)) return;
    }
  }

  void count_ends(std::size_t part, std::atomic<bool>& ordered) {
    std::size_t ends = part + 1 == workers_ ? 1 : 0;
    for_each_block(part, [&](std::size_t begin, const Key* keys, std::size_t size) {
      const auto [rises, falls] = detail::vectorised([keys, size] {
        std::pair<unsigned, unsigned> steps;
        for (std::size_t i = 0; i < size; ++i) {
          steps.first += keys[i] < keys[i + 1];
          steps.second += keys[i] > keys[i + 1];
        }
        return steps;
      });
      ends += rises + falls;
      if (splits_nans_) {
        // The last key ends a run in any case.
        const std::size_t pairs = size - (begin + size == job_.size ? 1 : 0);
        for (std::size_t i = 0; i < pairs; ++i) ends += (keys[i] & keys[i + 1]) == nan_key;
      }
      if (direction_ != Direction::any &&
          (direction_ == Direction::descending ? rises : falls) > 0) {
        ordered = false;
      }
      return ordered.load(std::memory_order_relaxed);
    });
    ends_before_[part] = ends;
    if (part == 0) ends_before_[workers_] = 0;
  }

  std::size_t start_of_run(std::size_t position) const {
    const Key key = job_.key_at(position);
    if (direction_ == Direction::any) {
      if (splits_nans_ && key == nan_key) return position;
      while (position > 0 && job_.key_at(position - 1) == key) --position;
      return position;
    }
    std::size_t start = 0;
    while (start < position) {
      const std::size_t middle = std::midpoint(start, position);
      if (job_.key_at(middle) == key) {
        position = middle;
      } else {
        start = middle + 1;
      }
    }
    return start;
  }

  /// Each run is written by the part that it ends in.
  template <class Set>
  void write_part(std::size_t part, const Set set) {
    const std::size_t groups = ends_before_[workers_];
    const bool splits_nans = splits_nans_;
    const bool reverse = direction_ == Direction::descending && job_.options.order == Order::sorted;
    const auto id_of = [reverse, groups](std::size_t run) {
      return reverse ? groups - 1 - run : run;
    };
    std::size_t run = ends_before_[part];
    const std::size_t end_run = ends_before_[part + 1];
    // The first run may start in an earlier part. Only the part in which it ends searches for its
    // start, so no keys are searched twice.
    std::size_t start = end_run > run ? start_of_run(part_begin(part)) : 0;
    for_each_block(part, [&](std::size_t begin, const Key* keys, std::size_t size) {
      std::array<std::uint16_t, detail::block_size> ends;
      std::array<std::uint16_t, detail::block_size> earlier;
      std::uint16_t count = 0;
      for (std::size_t i = 0; i < size; ++i) {
        earlier[i] = count;
        ends[count] = static_cast<std::uint16_t>(i);
        const bool ends_run = (keys[i] != keys[i + 1]) | (splits_nans & (keys[i] == nan_key));
        count = static_cast<std::uint16_t>(count + ends_run);
      }
      if (begin + size == job_.size) count = static_cast<std::uint16_t>(earlier[size - 1] + 1);
      detail::require_unchanged(run + count <= end_run);
      detail::store(job_.inverse, begin, size,
                    [&earlier, id_of, run](std::size_t i) { return id_of(run + earlier[i]); });
      for (const std::size_t last : std::span(ends.data(), count)) {
        set(id_of(run++), keys[last], begin + last + 1 - start, start);
        start = begin + last + 1;
      }
      return true;
    });
    detail::require_unchanged(run == end_run);
  }

  detail::Job<Key>& job_;
  Direction direction_;
  bool splits_nans_;
  std::size_t workers_;
  detail::Scratch<std::size_t> ends_before_;  ///< The number of runs that end before each part.
};

}  // namespace

template <class Key>
bool ordered_input_route(detail::Job<Key>& job, bool descending) {
  job.state.route = "ordered input";
  RunFinder<Key> runs(job, descending ? Direction::descending : Direction::ascending,
                      /*splits_nans=*/false);
  const auto groups = runs.count();
  if (!groups) return false;
  runs.write([out = job.open_groups(*groups)](auto... group) { out.set(group...); });
  return true;
}

template bool ordered_input_route(detail::Job<std::uint8_t>&, bool);
template bool ordered_input_route(detail::Job<std::uint16_t>&, bool);
template bool ordered_input_route(detail::Job<std::uint32_t>&, bool);
template bool ordered_input_route(detail::Job<std::uint64_t>&, bool);

std::size_t consecutive_kernel(const Call& call) {
  return detail::with_key_type(call.input.dtype, [&]<class Key>() {
    detail::Job<Key> job(call);
    const detail::Codec<Key> codec(call.input.dtype, call.options.nan);
    RunFinder<Key> runs(job, Direction::any, codec.splits_nans(call.options.nan));
    const std::size_t groups = runs.count().value_or(0);
    // Each run is written with the bits of its own first element, so no float fix-up is needed.
    runs.write([out = detail::claim_group_outputs<Key>(call, groups), bits = job.elements()](
                   std::size_t group, Key /*key*/, std::size_t count, std::size_t first) {
      out.set(group, bits[first], count, first);
    });
    return groups;
  });
}

}  // namespace uniq::cpu

// Input that is in order already needs no table and no sort. One pass checks the order and counts
// the runs of equal keys, and a second writes them. Both run on all threads.
#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>

#include "core/isa.hpp"
#include "core/parallel.hpp"
#include "cpu/common/routes.hpp"

namespace uniq::cpu {
namespace {

template <class Key>
class OrderedInput {
 public:
  OrderedInput(core::Job<Key>& job, bool descending)
      : job_(job),
        descending_(descending),
        workers_(core::workers_for(job.call, job.size)),
        ends_before_(job.pool, workers_ + 1) {}

  bool run() {
    std::atomic<bool> ordered = true;
    core::run_workers(workers_, [&](std::size_t part) { count_ends(part, ordered); });
    if (!ordered) return false;
    std::exclusive_scan(ends_before_.begin(), ends_before_.end(), ends_before_.begin(),
                        std::size_t{0});
    const std::size_t groups = ends_before_[workers_];
    const core::GroupWriter<Key> out = job_.open_groups(groups);
    core::run_workers(workers_, [&](std::size_t part) { write(part, groups, out); });
    return true;
  }

 private:
  std::size_t part_begin(std::size_t part) const { return job_.size * part / workers_; }

  /// Calls `visit(first position, keys, size)` while it returns true. `keys[size]` is the next key,
  /// and the input's last key is its own next.
  template <class Visit>
  void for_each_block(std::size_t part, Visit visit) {
    std::array<Key, core::block_size + 1> keys;
    const std::size_t end = part_begin(part + 1);
    for (std::size_t begin = part_begin(part); begin < end; begin += core::block_size) {
      const std::size_t size = std::min(core::block_size, end - begin);
      job_.load(begin, {keys.data(), size});
      keys[size] = job_.key_at(std::min(begin + size, job_.size - 1));
      if (!visit(begin, keys.data(), size)) return;
    }
  }

  void count_ends(std::size_t part, std::atomic<bool>& ordered) {
    std::size_t ends = part + 1 == workers_ ? 1 : 0;
    for_each_block(part, [&](std::size_t /*begin*/, const Key* keys, std::size_t size) {
      const auto [rises, falls] = core::vectorised([keys, size] {
        std::pair<unsigned, unsigned> steps;
        for (std::size_t i = 0; i < size; ++i) {
          steps.first += keys[i] < keys[i + 1];
          steps.second += keys[i] > keys[i + 1];
        }
        return steps;
      });
      ends += rises + falls;
      if ((descending_ ? rises : falls) > 0) ordered = false;
      return ordered.load(std::memory_order_relaxed);
    });
    ends_before_[part] = ends;
    if (part == 0) ends_before_[workers_] = 0;
  }

  std::size_t start_of_run(std::size_t position) const {
    const Key key = job_.key_at(position);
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
  void write(std::size_t part, std::size_t groups, const core::GroupWriter<Key> out) {
    const bool reverse = descending_ && job_.options.order == Order::sorted;
    const auto id_of = [reverse, groups](std::size_t run) {
      return reverse ? groups - 1 - run : run;
    };
    std::size_t run = ends_before_[part];
    std::size_t start = start_of_run(part_begin(part));
    for_each_block(part, [&](std::size_t begin, const Key* keys, std::size_t size) {
      std::array<std::uint16_t, core::block_size> ends;
      std::array<std::uint16_t, core::block_size> earlier;
      std::uint16_t count = 0;
      for (std::size_t i = 0; i < size; ++i) {
        earlier[i] = count;
        ends[count] = static_cast<std::uint16_t>(i);
        count = static_cast<std::uint16_t>(count + (keys[i] != keys[i + 1]));
      }
      if (begin + size == job_.size) ends[count++] = static_cast<std::uint16_t>(size - 1);
      core::store(job_.inverse, begin, size,
                  [&earlier, id_of, run](std::size_t i) { return id_of(run + earlier[i]); });
      for (const std::size_t last : std::span(ends.data(), count)) {
        out.set(id_of(run++), keys[last], begin + last + 1 - start, start);
        start = begin + last + 1;
      }
      return true;
    });
  }

  core::Job<Key>& job_;
  bool descending_;
  std::size_t workers_;
  core::Scratch<std::size_t> ends_before_;  ///< By part.
};

}  // namespace

template <class Key>
bool ordered_input_route(core::Job<Key>& job, bool descending) {
  job.pool.route = "ordered input";
  return OrderedInput<Key>(job, descending).run();
}

template bool ordered_input_route(core::Job<std::uint8_t>&, bool);
template bool ordered_input_route(core::Job<std::uint16_t>&, bool);
template bool ordered_input_route(core::Job<std::uint32_t>&, bool);
template bool ordered_input_route(core::Job<std::uint64_t>&, bool);

}  // namespace uniq::cpu

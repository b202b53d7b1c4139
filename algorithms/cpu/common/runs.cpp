// `consecutive` order, and input that is in order already, need no table and no sort. One pass
// counts the runs of equal keys and checks any order, and a second writes them. Both run on all
// threads.
#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>
#include <optional>

#include "core/isa.hpp"
#include "core/layers.hpp"
#include "core/parallel.hpp"
#include "cpu/common/routes.hpp"

namespace uniq::cpu {
namespace {

enum class Slope : std::uint8_t { rising, falling, any };

template <class Key>
class RunFinder {
 public:
  /// With `splits_nans`, each NaN is a run.
  RunFinder(core::Job<Key>& job, Slope slope, bool splits_nans)
      : job_(job),
        slope_(slope),
        splits_nans_(splits_nans),
        workers_(core::workers_for(job.call, job.size)),
        ends_before_(job.pool, workers_ + 1) {}

  /// Nothing if the keys do not have that slope.
  std::optional<std::size_t> count() {
    std::atomic<bool> ordered = true;
    core::run_workers(workers_, [&](std::size_t part) { count_ends(part, ordered); });
    if (!ordered) return std::nullopt;
    std::exclusive_scan(ends_before_.begin(), ends_before_.end(), ends_before_.begin(),
                        std::size_t{0});
    return ends_before_[workers_];
  }

  /// Writes the inverse, and calls `set(group, key, count, first)` for each run.
  template <class Set>
  void write(Set set) {
    core::run_workers(workers_, [&](std::size_t part) { write_part(part, set); });
  }

 private:
  static constexpr Key nan_key = core::Codec<Key>::nan_key;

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
    for_each_block(part, [&](std::size_t begin, const Key* keys, std::size_t size) {
      const auto [rises, falls] = core::vectorised([keys, size] {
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
      if (slope_ != Slope::any && (slope_ == Slope::falling ? rises : falls) > 0) ordered = false;
      return ordered.load(std::memory_order_relaxed);
    });
    ends_before_[part] = ends;
    if (part == 0) ends_before_[workers_] = 0;
  }

  std::size_t start_of_run(std::size_t position) const {
    const Key key = job_.key_at(position);
    if (slope_ == Slope::any) {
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
    const bool reverse = slope_ == Slope::falling && job_.options.order == Order::sorted;
    const auto id_of = [reverse, groups](std::size_t run) {
      return reverse ? groups - 1 - run : run;
    };
    std::size_t run = ends_before_[part];
    // Only a part that ends the run looks for its start, so no stretch is searched twice.
    std::size_t start = ends_before_[part + 1] > run ? start_of_run(part_begin(part)) : 0;
    for_each_block(part, [&](std::size_t begin, const Key* keys, std::size_t size) {
      std::array<std::uint16_t, core::block_size> ends;
      std::array<std::uint16_t, core::block_size> earlier;
      std::uint16_t count = 0;
      for (std::size_t i = 0; i < size; ++i) {
        earlier[i] = count;
        ends[count] = static_cast<std::uint16_t>(i);
        const bool ends_run = (keys[i] != keys[i + 1]) | (splits_nans & (keys[i] == nan_key));
        count = static_cast<std::uint16_t>(count + ends_run);
      }
      if (begin + size == job_.size) count = static_cast<std::uint16_t>(earlier[size - 1] + 1);
      core::store(job_.inverse, begin, size,
                  [&earlier, id_of, run](std::size_t i) { return id_of(run + earlier[i]); });
      for (const std::size_t last : std::span(ends.data(), count)) {
        set(id_of(run++), keys[last], begin + last + 1 - start, start);
        start = begin + last + 1;
      }
      return true;
    });
  }

  core::Job<Key>& job_;
  Slope slope_;
  bool splits_nans_;
  std::size_t workers_;
  core::Scratch<std::size_t> ends_before_;  ///< By part.
};

}  // namespace

template <class Key>
bool ordered_input_route(core::Job<Key>& job, bool descending) {
  job.pool.route = "ordered input";
  RunFinder<Key> runs(job, descending ? Slope::falling : Slope::rising, /*splits_nans=*/false);
  const auto groups = runs.count();
  if (!groups) return false;
  runs.write([out = job.open_groups(*groups)](auto... group) { out.set(group...); });
  return true;
}

template bool ordered_input_route(core::Job<std::uint8_t>&, bool);
template bool ordered_input_route(core::Job<std::uint16_t>&, bool);
template bool ordered_input_route(core::Job<std::uint32_t>&, bool);
template bool ordered_input_route(core::Job<std::uint64_t>&, bool);

}  // namespace uniq::cpu

std::size_t uniq::core::host_consecutive(const Call& call) {
  return with_key_type(call.input.dtype, [&]<class Key>() {
    Job<Key> job(call);
    const Codec<Key> codec(call.input.dtype, call.options.nan);
    cpu::RunFinder<Key> runs(job, cpu::Slope::any, codec.splits_nans(call.options.nan));
    const std::size_t groups = runs.count().value_or(0);
    // Each run has the bits of its own first element, so the side path has nothing to mend.
    runs.write([out = claim_group_outputs<Key>(call, groups), bits = job.elements()](
                   std::size_t group, Key /*key*/, std::size_t count, std::size_t first) {
      out.set(group, bits[first], count, first);
    });
    return groups;
  });
}

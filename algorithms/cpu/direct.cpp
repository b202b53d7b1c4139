// Direct addressing: a key's distance from the lowest key is its slot. Each thread counts its part
// of the input in a byte for each slot, which keeps a range of a million near the cache; the rare
// overflows are kept apart. The slots in use are the groups in sorted order. First order ranks the
// positions at which a slot was first used.
//
// The range is guessed from a sample and checked on the way, which saves a pass. O(n + range) time,
// and a byte of scratch per slot and thread, with an id per slot in first order. It wins on ids and
// on 8- and 16-bit types. A range that is too wide goes to flat_hash.
#include <algorithm>
#include <array>
#include <atomic>
#include <limits>
#include <mutex>

#include "core/isa.hpp"
#include "core/parallel.hpp"
#include "core/position_ranks.hpp"
#include "core/registry.hpp"
#include "cpu/common/routes.hpp"
#include "cpu/common/sample.hpp"

namespace uniq::cpu {
namespace {

using core::PositionRanks;
using Slot = std::uint32_t;

/// A full byte goes back to 1 and carries this, so that only an unused slot is 0.
constexpr std::uint8_t carry = 255;
/// More threads would spend longer on their tallies than on their keys.
constexpr std::size_t tally_bytes_per_key = 4;
/// Keeps two threads' tallies off one pair of cache lines.
constexpr std::size_t tally_gap = 128;

template <class Key, class Pos>
class Direct {
 public:
  Direct(core::Job<Key>& job, core::Range<Key> range)
      : job_(job),
        low_(range.low),
        slots_(range.span() + 1),
        parts_(std::clamp<std::size_t>(tally_bytes_per_key * job.size / slots_, 1,
                                       core::workers_for(job.call, job.size))),
        tallies_(job.pool, parts_ * (slots_ + tally_gap)),
        carries_by_slot_(parts_ * slots_ < job.size / carry),
        carries_(job.pool, carries_by_slot_ ? parts_ * slots_ : job.size / carry + parts_),
        carry_counts_(job.pool, parts_),
        firsts_(job.pool, job.needs_first() ? job.size : 0) {}

  /// False if a key is out of range.
  bool run() {
    core::run_workers(parts_, [this](std::size_t part) { count(part); });
    if (out_of_range_) return false;
    if (job_.needs_first()) core::run_workers(parts_, [this](std::size_t part) { defer(part); });
    if (job_.needs_first() && job_.options.order != Order::sorted) {
      emit_by_first();
    } else {
      emit_by_key();
    }
    return true;
  }

 private:
  /// On a word's edge, so that no two threads mark one word.
  std::size_t part_begin(std::size_t part) const {
    const std::size_t word = PositionRanks::words_for(job_.size) * part / parts_;
    return std::min(job_.size, word * PositionRanks::word_bits);
  }

  std::uint8_t* tally(std::size_t part) const { return &tallies_[part * (slots_ + tally_gap)]; }
  Pos* carries(std::size_t part) const {
    return &carries_[carries_by_slot_ ? part * slots_ : part_begin(part) / carry + part];
  }
  Slot slot_at(std::size_t position) const {
    return static_cast<Slot>(job_.key_at(position) - low_);
  }

  /// Without the carries.
  std::size_t total(std::size_t slot) const {
    std::size_t sum = 0;
    for (std::size_t part = 0; part < parts_; ++part) sum += tally(part)[slot];
    return sum;
  }

  void count(std::size_t part) {
    std::uint8_t* const tallies = tally(part);
    std::fill_n(tallies, slots_, 0);
    Pos* const carried = carries(part);
    std::size_t listed = carries_by_slot_ ? slots_ : 0;
    std::fill_n(carried, listed, 0);
    std::array<Key, core::block_size> keys;
    std::array<std::uint8_t, core::block_size> before;
    const Key low = low_;
    const std::size_t end = part_begin(part + 1);
    for (std::size_t begin = part_begin(part); begin < end; begin += core::block_size) {
      const std::size_t size = std::min(core::block_size, end - begin);
      job_.load(begin, {keys.data(), size});
      core::Range<Key> range;
      range.include(std::span<const Key>(keys.data(), size));
      if (range.low < low || static_cast<Key>(range.high - low) >= slots_) out_of_range_ = true;
      if (out_of_range_.load(std::memory_order_relaxed)) return;

      const Key* const ahead = job_.block_after(begin);
      for (std::size_t i = 0; i < size; ++i) {
        __builtin_prefetch(ahead + i);
        const auto slot = static_cast<Slot>(keys[i] - low);
        before[i] = tallies[slot]++;
        if (before[i] == carry) [[unlikely]] {
          tallies[slot] = 1;
          if (carries_by_slot_) {
            carried[slot] += carry;
          } else {
            carried[listed++] = slot;
          }
        }
      }
      if (job_.needs_first()) {
        firsts_.mark_where(begin, size, [&before](std::size_t i) { return before[i] == 0; });
      }
    }
    carry_counts_[part] = listed;
  }

  /// Calls `visit(position, slot, rank)` for each first position in these words. It calls
  /// `prefetch(slot)` a word earlier.
  template <class Prefetch, class Visit>
  void for_each_first(std::size_t begin, std::size_t end, Prefetch prefetch, Visit visit) const {
    for (std::size_t word = begin; word < end; ++word) {
      firsts_.for_each_mark(
          word + 1, std::min(word + 2, end),
          [&](std::size_t position, std::size_t) { prefetch(slot_at(position)); });
      firsts_.for_each_mark(word, word + 1, [&](std::size_t position, std::size_t rank) {
        visit(position, slot_at(position), rank);
      });
    }
  }

  /// Drops a part's marks of the keys that an earlier part has.
  void defer(std::size_t part) {
    if (part == 0) return;
    for_each_first(
        PositionRanks::words_for(part_begin(part)), PositionRanks::words_for(part_begin(part + 1)),
        [this](Slot slot) { __builtin_prefetch(tally(0) + slot); },
        [&](std::size_t position, Slot slot, std::size_t /*rank*/) {
          std::size_t earlier = 0;
          while (earlier < part && tally(earlier)[slot] == 0) ++earlier;
          if (earlier < part) firsts_.unmark(position);
        });
  }

  /// Calls `visit(position, rank)` for each, on all threads.
  template <class Visit>
  void for_each_mark(const PositionRanks& marks, Visit visit) const {
    core::parallel_for(
        job_.call, marks.words(),
        [&](std::size_t begin, std::size_t end) { marks.for_each_mark(begin, end, visit); },
        PositionRanks::word_bits);
  }

  template <class IdOf>
  void add_carries(core::IndexArray counts, IdOf id_of) const {
    for (std::size_t part = 0; counts && part < parts_; ++part) {
      for (std::size_t i = 0; i < carry_counts_[part]; ++i) {
        const Pos entry = carries(part)[i];
        if (carries_by_slot_ && entry == 0) continue;
        const std::size_t id = id_of(static_cast<Slot>(carries_by_slot_ ? i : entry));
        counts.set(id, counts.get(id) + (carries_by_slot_ ? entry : carry));
      }
    }
  }

  /// Calls `write(first position, keys)` for each block, on all threads, if the inverse is wanted.
  template <class Write>
  void write_inverse(Write write) const {
    if (!job_.inverse) return;
    core::parallel_for(job_.call, job_.size, [&](std::size_t begin, std::size_t end) {
      job_.for_each_block(begin, end, write);
    });
  }

  void emit_by_first() {
    const core::GroupWriter<Key> out = job_.open_groups(firsts_.count_marks());
    const core::Scratch<Pos> ids(job_.pool, slots_);
    Pos* const id_of = ids.data();
    const auto prefetch = [&](Slot slot) {
      __builtin_prefetch(id_of + slot, 1);
      for (std::size_t part = 0; part < parts_; ++part) __builtin_prefetch(tally(part) + slot);
    };
    const auto write = [&](std::size_t position, Slot slot, std::size_t id) {
      id_of[slot] = static_cast<Pos>(id);
      out.outputs.set(id, job_.elements()[position], total(slot), position);
    };
    core::parallel_for(
        job_.call, firsts_.words(),
        [&](std::size_t begin, std::size_t end) { for_each_first(begin, end, prefetch, write); },
        PositionRanks::word_bits);
    add_carries(out.outputs.counts, [id_of](Slot slot) { return id_of[slot]; });
    write_inverse([&](std::size_t begin, std::span<const Key> keys) {
      core::store(job_.inverse, begin, keys.size(),
                  [keys, id_of, low = low_](std::size_t i) { return id_of[keys[i] - low]; });
    });
  }

  void emit_by_key() {
    PositionRanks used(job_.pool, slots_);
    core::parallel_for(
        job_.call, used.words(),
        [&](std::size_t begin, std::size_t end) {
          begin *= PositionRanks::word_bits;
          end = std::min(slots_, end * PositionRanks::word_bits);
          for (std::size_t part = 0; part < parts_; ++part) {
            used.mark_where(begin, end - begin,
                            [at = tally(part) + begin](std::size_t i) { return at[i] != 0; });
          }
        },
        parts_);
    const std::size_t groups = used.count_marks();
    const core::GroupWriter<Key> out = job_.open_groups(groups);
    std::atomic<std::size_t> lowest = 0;
    std::atomic<std::size_t> highest = 0;
    for_each_mark(used, [&](std::size_t slot, std::size_t id) {
      out.set(id, static_cast<Key>(low_ + slot), total(slot), 0);
      if (id == 0) lowest = slot;
      if (id + 1 == groups) highest = slot;
    });
    add_carries(out.outputs.counts, [&](Slot slot) { return used.rank(slot); });
    for_each_mark(firsts_, [&](std::size_t position, std::size_t /*rank*/) {
      out.outputs.first_index.set(used.rank(slot_at(position)), position);
    });

    const bool gapless = highest - lowest + 1 == groups;
    const auto base = static_cast<Key>(low_ + (gapless ? lowest.load() : 0));
    write_inverse([&](std::size_t begin, std::span<const Key> keys) {
      const auto distance = [keys, base](std::size_t i) {
        return static_cast<Slot>(keys[i] - base);
      };
      if (gapless) {
        core::store(job_.inverse, begin, keys.size(), distance);
      } else {
        job_.inverse.with_type(
            [&](auto* ids) { used.rank_all(ids + begin, keys.size(), distance); });
      }
    });
  }

  core::Job<Key>& job_;
  Key low_;
  std::size_t slots_;
  std::size_t parts_;
  core::Scratch<std::uint8_t> tallies_;
  /// Each part has a sum for every slot, or a list of the slots that carried: whichever is smaller.
  bool carries_by_slot_;
  core::Scratch<Pos> carries_;
  core::Scratch<std::size_t> carry_counts_;
  PositionRanks firsts_;
  std::atomic<bool> out_of_range_ = false;
};

/// Wide enough that evenly spread keys stay within it.
template <class Key>
core::Range<Key> with_margins(core::Range<Key> range, std::size_t least_margin) {
  const std::uint64_t margin = range.span() / 16 + least_margin;
  const std::uint64_t above = std::numeric_limits<Key>::max() - range.high;
  return {static_cast<Key>(range.low - std::min<std::uint64_t>(margin, range.low)),
          static_cast<Key>(range.high + std::min(margin, above))};
}

template <class Key>
core::Range<Key> range_of(core::Job<Key>& job) {
  core::Range<Key> whole;
  std::mutex mutex;
  core::parallel_for(job.call, job.size, [&](std::size_t begin, std::size_t end) {
    core::Range<Key> range;
    job.for_each_block(
        begin, end, [&](std::size_t /*begin*/, std::span<const Key> keys) { range.include(keys); });
    const std::scoped_lock lock(mutex);
    whole.include(range);
  });
  return whole;
}

template <class Key, class Pos>
struct DirectBackend {
  static void run(core::Job<Key>& job) {
    const core::Tuning& tuning = job.pool.tuning;
    const std::size_t most_slots = std::clamp(tuning.direct_slots_per_key * job.size,
                                              tuning.least_direct_slots, tuning.most_direct_slots);
    const Sample<Key> sample(job, Sample<Key>::usual_size(job.size));
    if (direct_route<Key, Pos>(job, sample.range(), most_slots)) return;
    table_route<Key, Pos>(job, {});
    job.pool.route = "table, as the range is wide";
  }
};

}  // namespace

template <class Key, class Pos>
bool direct_route(core::Job<Key>& job, core::Range<Key> seen, std::size_t most_slots) {
  if (seen.span() >= most_slots) return false;
  job.pool.route = "direct";
  if (Direct<Key, Pos>(job, with_margins(seen, job.pool.tuning.direct_margin)).run()) return true;
  job.pool.route = "direct, after a key out of range";
  const core::Range<Key> range = range_of(job);
  return range.span() < most_slots && Direct<Key, Pos>(job, range).run();
}

#define UNIQ_INSTANTIATE(Key, Pos) \
  template bool direct_route<Key, Pos>(core::Job<Key>&, core::Range<Key>, std::size_t);
UNIQ_FOR_EACH_KEY_AND_POS(UNIQ_INSTANTIATE)
#undef UNIQ_INSTANTIATE

}  // namespace uniq::cpu

const uniq::core::Definition uniq::builtin::direct{
    .name = "direct",
    .description = "Direct addressing on all threads, for narrow ranges and 8- and 16-bit types",
    .kernel = core::cpu_kernel<cpu::DirectBackend>,
};

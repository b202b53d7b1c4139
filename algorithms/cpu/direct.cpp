// Direct addressing: a key's distance from the lowest key is its slot. Each thread counts its part
// of the input in a histogram with one byte for each slot, so a range of a million stays near the
// cache. The rare overflows of a byte are recorded separately. The slots in use are the groups in
// sorted order. For first order, the positions at which each slot was first used are ranked.
//
// The range is guessed from a sample and checked while counting, which saves a pass. The time is
// O(n + range). Scratch memory is a byte per slot and thread, and an id per slot in first order. It
// wins on dense ids and on 8- and 16-bit types. It loses as the range outgrows the cache, and hands
// a range that is too wide to flat_hash.
#include "cpu/direct.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <limits>
#include <mutex>

#include "call/changing_input.hpp"
#include "cpu/sample.hpp"
#include "cpu/table/flat_hash.hpp"
#include "emit/position_ranks.hpp"
#include "runtime/isa.hpp"
#include "runtime/parallel.hpp"

namespace uniq::cpu {
namespace {

using detail::PositionRanks;
using Slot = std::uint32_t;

/// A counter at 255 restarts at 1 and carries 255, so that only an unused slot is ever 0.
constexpr std::uint8_t carry = 255;
/// Limits the threads so that all histograms together take this many bytes per key. More threads
/// would spend longer on their histograms than on their keys.
constexpr std::size_t histogram_bytes_per_key = 4;
/// Padding that keeps two threads' histograms off the same pair of cache lines.
constexpr std::size_t histogram_gap = 128;

template <class Key, class Pos>
class Direct {
 public:
  Direct(detail::Job<Key>& job, detail::Range<Key> range)
      : job_(job),
        low_(range.low),
        slots_(range.span() + 1),
        parts_(std::clamp<std::size_t>(histogram_bytes_per_key * job.size / slots_, 1,
                                       detail::workers_for(job.call, job.size))),
        histograms_(job.pool, parts_ * (slots_ + histogram_gap)),
        carries_by_slot_(parts_ * slots_ < job.size / carry),
        carries_(job.pool, carries_by_slot_ ? parts_ * slots_ : job.size / carry + parts_),
        carry_counts_(job.pool, parts_),
        firsts_(job.pool, job.needs_first() ? job.size : 0) {}

  /// Returns false if a key is out of range.
  bool run() {
    detail::run_workers(parts_, [this](std::size_t part) { count(part); });
    if (out_of_range_) return false;
    if (job_.needs_first()) {
      detail::run_workers(parts_, [this](std::size_t part) { drop_later_marks(part); });
    }
    if (job_.needs_first() && job_.options.order != Order::sorted) {
      emit_by_first();
    } else {
      emit_by_key();
    }
    return true;
  }

 private:
  /// Each part starts at a word of the bitmap, so that no two threads mark the same word.
  std::size_t part_begin(std::size_t part) const {
    const std::size_t word = PositionRanks::words_for(job_.size) * part / parts_;
    return std::min(job_.size, word * PositionRanks::word_bits);
  }

  std::uint8_t* histogram(std::size_t part) const {
    return &histograms_[part * (slots_ + histogram_gap)];
  }
  Pos* carries(std::size_t part) const {
    return &carries_[carries_by_slot_ ? part * slots_ : part_begin(part) / carry + part];
  }

  bool in_range(std::span<const Key> keys) const {
    const auto last = static_cast<Key>(slots_ - 1);
    if constexpr (sizeof(Key) < 8) {
      detail::Range<Key> range;
      range.include(keys);
      return range.low >= low_ && static_cast<Key>(range.high - low_) <= last;
    } else {  // AVX2 has no minimum or maximum of 64-bit lanes.
      return detail::vectorised([keys, low = low_, last] {
        Key outside = 0;
        for (const Key key : keys) outside |= key - low > last ? ~Key{0} : 0;
        return outside == 0;
      });
    }
  }

  /// Returns a function from a key to its slot, for keys that are read a second time. If the input
  /// is changing, they may have left the range. The slot is clamped, because a check would keep the
  /// loop from being vectorised.
  auto clamped_slot() const {
    return [low = low_, last = static_cast<Slot>(slots_ - 1)](Key key) {
      return std::min(static_cast<Slot>(key - low), last);
    };
  }

  /// Returns a function that sums a slot over all histograms, without its carries.
  auto slot_total() const {
    return [first = histogram(0), stride = slots_ + histogram_gap,
            end = histograms_.size()](std::size_t slot) {
      std::size_t sum = first[slot];
      for (slot += stride; slot < end; slot += stride) sum += first[slot];
      return sum;
    };
  }

  void count(std::size_t part) {
    std::uint8_t* const counters = histogram(part);
    std::fill_n(counters, slots_, 0);
    Pos* const carried = carries(part);
    std::size_t listed = carries_by_slot_ ? slots_ : 0;
    std::fill_n(carried, listed, 0);
    alignas(detail::block_alignment) std::array<Key, detail::block_size> keys;
    std::array<std::uint8_t, detail::block_size> before;
    const Key low = low_;
    const std::size_t end = part_begin(part + 1);
    for (std::size_t begin = part_begin(part); begin < end; begin += detail::block_size) {
      const std::size_t size = std::min(detail::block_size, end - begin);
      job_.load(begin, {keys.data(), size});
      if (!in_range({keys.data(), size})) out_of_range_ = true;
      if (out_of_range_.load(std::memory_order_relaxed)) return;

      const Key* const ahead = job_.block_after(begin);
      for (std::size_t i = 0; i < size; ++i) {
        __builtin_prefetch(ahead + i);
        const auto slot = static_cast<Slot>(keys[i] - low);
        before[i] = counters[slot]++;
        if (before[i] == carry) [[unlikely]] {
          counters[slot] = 1;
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

  /// Calls `visit(position, slot, rank)` for each first position in these words.
  template <class Visit>
  void for_each_first(std::size_t begin, std::size_t end, Visit visit) const {
    detail::vectorised([this, begin, end, visit, &job = job_, slot_of = clamped_slot()] {
      firsts_.for_each_mark(begin, end, [&](std::size_t position, std::size_t rank) {
        visit(position, slot_of(job.key_at(position)), rank);
      });
    });
  }

  /// Visits the first positions of the whole input, on all threads.
  template <class Visit>
  void for_each_first(Visit visit) const {
    detail::parallel_for(
        job_.call, firsts_.words(),
        [&](std::size_t begin, std::size_t end) { for_each_first(begin, end, visit); },
        PositionRanks::word_bits);
  }

  /// Each part has marked its own first position of each key. This drops the marks of keys that
  /// also occur in an earlier part.
  void drop_later_marks(std::size_t part) {
    if (part == 0) return;
    for_each_first(PositionRanks::words_for(part_begin(part)),
                   PositionRanks::words_for(part_begin(part + 1)),
                   [&](std::size_t position, Slot slot, std::size_t /*rank*/) {
                     std::size_t earlier = 0;
                     while (earlier < part && histogram(earlier)[slot] == 0) ++earlier;
                     if (earlier < part) firsts_.unmark(position);
                   });
  }

  template <class IdOf>
  void add_carries(detail::IndexArray counts, std::size_t groups, IdOf id_of) const {
    for (std::size_t part = 0; counts && part < parts_; ++part) {
      for (std::size_t i = 0; i < carry_counts_[part]; ++i) {
        const Pos entry = carries(part)[i];
        if (carries_by_slot_ && entry == 0) continue;
        const std::size_t id = id_of(static_cast<Slot>(carries_by_slot_ ? i : entry));
        detail::require_unchanged(id < groups);
        counts.set(id, counts.get(id) + (carries_by_slot_ ? entry : carry));
      }
    }
  }

  /// Calls `write(first position, keys)` for each block, on all threads, if the inverse is wanted.
  template <class Write>
  void write_inverse(Write write) const {
    if (!job_.inverse) return;
    detail::parallel_for(job_.call, job_.size, [&](std::size_t begin, std::size_t end) {
      job_.for_each_block(begin, end, write);
    });
  }

  void emit_by_first() {
    const std::size_t groups = firsts_.count_marks();
    const detail::GroupWriter<Key> out = job_.open_groups(groups);
    const detail::Scratch<Pos> ids(job_.pool, slots_);
    Pos* const id_of = ids.data();
    for_each_first([id_of, total = slot_total(), outputs = out.outputs, elements = job_.elements()](
                       std::size_t position, Slot slot, std::size_t id) {
      id_of[slot] = static_cast<Pos>(id);
      outputs.set(id, elements[position], total(slot), position);
    });
    add_carries(out.outputs.counts, groups, [id_of](Slot slot) { return id_of[slot]; });
    write_inverse([&](std::size_t begin, std::span<const Key> keys) {
      detail::store(
          job_.inverse, begin, keys.size(),
          [keys, id_of, slot = clamped_slot()](std::size_t i) { return id_of[slot(keys[i])]; });
    });
  }

  void emit_by_key() {
    PositionRanks used(job_.pool, slots_);
    detail::parallel_for(
        job_.call, used.words(),
        [&](std::size_t begin, std::size_t end) {
          begin *= PositionRanks::word_bits;
          end = std::min(slots_, end * PositionRanks::word_bits);
          for (std::size_t part = 0; part < parts_; ++part) {
            used.mark_where(begin, end - begin,
                            [at = histogram(part) + begin](std::size_t i) { return at[i] != 0; });
          }
        },
        parts_);
    const std::size_t groups = used.count_marks();
    const detail::GroupWriter<Key> out = job_.open_groups(groups);
    std::atomic<std::size_t> lowest = 0;
    std::atomic<std::size_t> highest = 0;
    const auto write = [&, total = slot_total()](std::size_t slot, std::size_t id) {
      out.set(id, static_cast<Key>(low_ + slot), total(slot), 0);
      if (id == 0) lowest = slot;
      if (id + 1 == groups) highest = slot;
    };
    detail::parallel_for(
        job_.call, used.words(),
        [&](std::size_t begin, std::size_t end) { used.for_each_mark(begin, end, write); },
        PositionRanks::word_bits);
    add_carries(out.outputs.counts, groups, [&](Slot slot) { return used.rank(slot); });
    for_each_first([&](std::size_t position, Slot slot, std::size_t /*rank*/) {
      const std::size_t id = used.rank(slot);
      detail::require_unchanged(id < groups);
      out.outputs.first_index.set(id, position);
    });

    const bool gapless = highest - lowest + 1 == groups;
    const auto base = static_cast<Key>(low_ + lowest);
    write_inverse([&](std::size_t begin, std::span<const Key> keys) {
      if (gapless) {
        detail::store(job_.inverse, begin, keys.size(),
                      [keys, base](std::size_t i) { return static_cast<Slot>(keys[i] - base); });
      } else {
        job_.inverse.with_type([&](auto* ids) {
          used.rank_all(ids + begin, keys.size(),
                        [keys, slot = clamped_slot()](std::size_t i) { return slot(keys[i]); });
        });
      }
    });
  }

  detail::Job<Key>& job_;
  Key low_;
  std::size_t slots_;
  std::size_t parts_;
  detail::Scratch<std::uint8_t> histograms_;
  /// Whether each part keeps a sum of carries for every slot. Otherwise it keeps a list of the
  /// slots that carried. The smaller of the two is used.
  bool carries_by_slot_;
  detail::Scratch<Pos> carries_;
  detail::Scratch<std::size_t> carry_counts_;
  PositionRanks firsts_;
  std::atomic<bool> out_of_range_ = false;
};

/// Widens a sample's range enough that evenly spread keys stay within it.
template <class Key>
detail::Range<Key> with_margins(detail::Range<Key> range, std::size_t min_margin) {
  const std::uint64_t margin = range.span() / 16 + min_margin;
  const std::uint64_t above = std::numeric_limits<Key>::max() - range.high;
  return {static_cast<Key>(range.low - std::min<std::uint64_t>(margin, range.low)),
          static_cast<Key>(range.high + std::min(margin, above))};
}

template <class Key>
detail::Range<Key> range_of(detail::Job<Key>& job) {
  detail::Range<Key> whole;
  std::mutex mutex;
  detail::parallel_for(job.call, job.size, [&](std::size_t begin, std::size_t end) {
    detail::Range<Key> range;
    job.for_each_block(
        begin, end, [&](std::size_t /*begin*/, std::span<const Key> keys) { range.include(keys); });
    const std::scoped_lock lock(mutex);
    whole.include(range);
  });
  return whole;
}

template <class Key, class Pos>
struct DirectBackend {
  static void run(detail::Job<Key>& job) {
    const detail::Tuning& tuning = job.tuning;
    const std::size_t max_slots = std::clamp(tuning.direct_slots_per_key * job.size,
                                             tuning.min_direct_slots, tuning.max_direct_slots);
    const Sample<Key> sample(job, Sample<Key>::usual_size(job.size));
    if (direct_route<Key, Pos>(job, sample.range(), max_slots)) return;
    table_route<Key, Pos>(job, {});
    job.state.route = "table, as the range is wide";
  }
};

}  // namespace

template <class Key, class Pos>
bool direct_route(detail::Job<Key>& job, detail::Range<Key> seen, std::size_t max_slots) {
  if (seen.span() >= max_slots) return false;
  job.state.route = "direct";
  if (Direct<Key, Pos>(job, with_margins(seen, job.tuning.direct_margin)).run()) return true;
  job.state.route = "direct, after a key out of range";
  const detail::Range<Key> range = range_of(job);
  return range.span() < max_slots && Direct<Key, Pos>(job, range).run();
}

#define UNIQ_INSTANTIATE(Key, Pos) \
  template bool direct_route<Key, Pos>(detail::Job<Key>&, detail::Range<Key>, std::size_t);
UNIQ_FOR_EACH_KEY_AND_POS(UNIQ_INSTANTIATE)
#undef UNIQ_INSTANTIATE

}  // namespace uniq::cpu

namespace uniq::definitions {

extern const detail::Definition direct{
    .name = "direct",
    .description = "Direct addressing on all threads, for narrow ranges and 8- and 16-bit types",
    .kernel = detail::cpu_kernel<cpu::DirectBackend>,
    .origin = Origin::ours,
};

}  // namespace uniq::definitions

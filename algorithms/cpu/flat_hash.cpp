// One flat table with linear probing. A slot holds the key, its id and its count, so a lookup
// touches one cache line. Ids are given by first occurrence; sorted order sorts only the groups and
// renumbers the inverse. The table grows with the groups seen. While it fits the cache it is kept
// very sparse, and beyond that each block of keys is hashed first and its slots prefetched.
//
// Expected O(n) time, plus O(k log k) for sorted order. Scratch memory is proportional to k, not n.
// It wins whenever keys repeat, and loses sorted order to simd_sort when most keys are distinct.
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "core/emit_groups.hpp"
#include "core/hash.hpp"
#include "core/job.hpp"
#include "core/registry.hpp"

namespace uniq {
namespace {

/// Far enough ahead to cover a miss to memory, and no further than the core can track.
constexpr std::size_t prefetch_distance = 24;
/// Slots per group at the fullest: in a table that fits the cache, and in one that does not.
constexpr std::size_t sparse_slots_per_group = 8;
constexpr std::size_t dense_slots_per_group = 2;
/// Growing fourfold moves each group a third as often as doubling does.
constexpr std::size_t growth = 4;
/// With 16-byte slots this is 64 KiB. Clearing more would show in the time of small inputs.
constexpr std::size_t first_table_slots = 4096;

template <class Key, class Pos>
class FlatHash {
 public:
  static void run(core::Job<Key>& job) {
    FlatHash table(job);
    job.for_each_block(0, job.size,
                       [&](std::size_t base, std::span<const Key> keys) { table.add(base, keys); });
    table.emit();
  }

 private:
  /// A count of zero marks an empty slot, so no key is reserved.
  struct Slot {
    Key key;
    Pos id;
    Pos count;
  };

  explicit FlatHash(core::Job<Key>& job) : job_(job) {
    resize(std::min(first_table_slots, std::bit_ceil(job.most_groups() * sparse_slots_per_group)));
  }

  std::size_t home(Key key) const { return core::hash(key, seed_) >> shift_; }

  void add(std::size_t base, std::span<const Key> keys) {
    // Room for the worst case keeps the check out of the inner loop.
    while (groups_ > max_groups_ || std::min(groups_ + keys.size(), job_.most_groups()) > room_) {
      grow();
    }
    if (groups_ > job_.pool.tuning.prefetch_groups) {
      probe<true>(base, keys);
    } else {
      probe<false>(base, keys);
    }
  }

  template <bool Prefetch>
  void probe(std::size_t base, std::span<const Key> keys) {
    Slot* const slots = slots_.data();
    const std::size_t mask = slots_.size() - 1;
    // Copies, since the compiler must assume that a store to a slot changes a member.
    const auto home_of = [seed = seed_, shift = shift_](Key key) {
      return core::hash(key, seed) >> shift;
    };
    std::array<std::size_t, core::block_size + prefetch_distance> homes;
    if constexpr (Prefetch) {
      std::ranges::transform(keys, homes.begin(), home_of);
      std::fill_n(homes.begin() + keys.size(), prefetch_distance, 0);
      for (std::size_t i = 0; i < prefetch_distance; ++i) __builtin_prefetch(slots + homes[i], 1);
    }

    const core::IndexArray inverse = job_.inverse;
    const Key* const next_block = job_.block_after(base);
    for (std::size_t i = 0; i < keys.size(); ++i) {
      __builtin_prefetch(next_block + i);
      if constexpr (Prefetch) __builtin_prefetch(slots + homes[i + prefetch_distance], 1);
      const Key key = keys[i];
      std::size_t at = Prefetch ? homes[i] : home_of(key);
      while (slots[at].key != key && slots[at].count != 0) at = (at + 1) & mask;
      Slot& slot = slots[at];
      if (slot.count++ == 0) {
        slot.key = key;
        slot.id = static_cast<Pos>(groups_);
        keys_[groups_] = key;
        if (first_.data()) first_[groups_] = static_cast<Pos>(base + i);
        ++groups_;
      }
      if (inverse) inverse.set(base + i, slot.id);
    }
  }

  void grow() {
    const std::size_t enough = std::bit_ceil(job_.most_groups() * dense_slots_per_group);
    resize(std::clamp(enough, slots_.size() * 2, slots_.size() * growth));
  }

  void resize(std::size_t size) {
    const bool sparse = size * sizeof(Slot) <= job_.pool.tuning.sparse_table_bytes;
    max_groups_ = size / (sparse ? sparse_slots_per_group : dense_slots_per_group);
    room_ = std::min(max_groups_ + core::block_size, size - 1);
    shift_ = 64 - static_cast<unsigned>(std::countr_zero(size));

    // A slot's home is the top bits of its hash, so both tables are walked nearly in order.
    core::Scratch<Slot> slots(job_.pool, size);
    std::memset(slots.data(), 0, size * sizeof(Slot));
    for (const Slot& slot : slots_) {
      if (slot.count == 0) continue;
      std::size_t at = home(slot.key);
      while (slots[at].count != 0) at = (at + 1) & (size - 1);
      slots[at] = slot;
    }
    slots_ = std::move(slots);

    extend(keys_);
    if (job_.needs_first()) extend(first_);
  }

  template <class T>
  void extend(core::Scratch<T>& array) {
    core::Scratch<T> larger(job_.pool, std::min(room_, job_.most_groups()));
    std::copy_n(array.data(), groups_, larger.data());
    array = std::move(larger);
  }

  /// Looking each key up costs less than a walk over the table, most of which is empty.
  void gather_counts(Pos* counts) const {
    const std::size_t mask = slots_.size() - 1;
    for (std::size_t id = 0; id < groups_; ++id) {
      __builtin_prefetch(&slots_[home(keys_[std::min(id + prefetch_distance, groups_ - 1)])]);
      std::size_t at = home(keys_[id]);
      while (slots_[at].key != keys_[id]) at = (at + 1) & mask;
      counts[id] = slots_[at].count;
    }
  }

  void emit() {
    const core::Scratch<Pos> counts(job_.pool, job_.options.counts ? groups_ : 0);
    if (groups_ == job_.size) {
      std::fill(counts.begin(), counts.end(), 1);
    } else if (counts.data()) {
      gather_counts(counts.data());
    }
    slots_ = {};  // Ranking can use its memory, whose pages are already mapped.
    core::Groups<Key, Pos>{groups_, core::Arrangement::by_first, keys_.data(), counts.data(),
                           first_.data()}
        .emit(job_);
  }

  core::Job<Key>& job_;
  std::uint64_t seed_ = core::hash_seed();
  unsigned shift_ = 0;
  core::Scratch<Slot> slots_;
  core::Scratch<Key> keys_;
  core::Scratch<Pos> first_;
  std::size_t groups_ = 0;
  std::size_t max_groups_ = 0;  ///< Above this the table grows, before the next block.
  std::size_t room_ = 0;        ///< The most groups that the table and the arrays can take.
};

}  // namespace

const Backend builtin::flat_hash{
    .name = "flat_hash",
    .description = "A prefetching flat table sized by the groups seen; sorts only the groups",
    .kernel = core::cpu_kernel<FlatHash>,
};

}  // namespace uniq

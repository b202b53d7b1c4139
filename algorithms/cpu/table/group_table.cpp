#include "cpu/table/group_table.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "call/hash.hpp"
#include "call/job.hpp"
#include "cpu/hash32.hpp"
#include "emit/rank_keys.hpp"
#include "runtime/bit_mask.hpp"
#include "runtime/isa.hpp"

namespace uniq::cpu {
namespace {

/// A table has at least this many slots for each group. A mispredicted probe costs more than the
/// space does.
constexpr std::size_t slots_per_group = 3;
/// Growing fourfold moves each group a third as often as doubling does.
constexpr std::size_t table_growth = 4;
/// This is far enough ahead to cover a miss to memory, and no more loads than a core can track.
constexpr std::size_t prefetch_distance = 32;
/// This many of the widest keys fill a cache line.
constexpr std::size_t line_keys = 8;

}  // namespace

template <class Key, class Pos>
struct GroupTable<Key, Pos>::Guesses {
  std::array<std::uint32_t, detail::block_size> hashes;
  std::array<std::uint8_t, detail::block_size + detail::mask_bits> wrong;
};

template <class Key, class Pos>
GroupTable<Key, Pos>::GroupTable(const detail::CallState& state)
    : state_(&state), seed_(detail::hash_seed()), multiplier_(seed_) {}

template <class Key, class Pos>
void GroupTable<Key, Pos>::reset(std::size_t expected, std::size_t most) {
  size_ = 0;
  max_groups_ = most;
  mostly_new_ = true;
  has_shortcuts_ = false;
  make_room(std::max(expected, state_->tuning.first_table_groups));
}

template <class Key, class Pos>
void GroupTable<Key, Pos>::copy(const GroupTable& other) {
  reset(other.room_, other.max_groups_);
  size_ = other.size_;
  std::ranges::copy(other.groups(), groups_.data());
  std::copy_n(other.slots_.data, slots_.size(), slots_.data);
}

template <class Key, class Pos>
void GroupTable<Key, Pos>::add(std::span<const Key> keys, std::size_t base, Pos* ids,
                               const Key* ahead) {
  if (size_ == 0 && !keys.empty()) {  // An empty slot reads as group 0, so that must exist.
    groups_[size_++] = {keys[0], 0, static_cast<Pos>(base)};
    index_groups();
  }
  while (size_ + keys.size() > room_ && room_ < max_groups_) make_room(room_ * table_growth);

  const std::size_t known = size_;
  if (mostly_new_ && size_ <= state_->tuning.prefetch_groups) {
    add_each(keys, base, ids, ahead);
  } else if (size_ <= state_->tuning.shortcut_groups) {
    add_through_shortcuts(keys, base, ids, ahead);
  } else {
    guess_and_correct(keys, base, ids, ahead);
  }
  // add_each mispredicts its branches unless nearly all keys are new.
  mostly_new_ = 8 * (size_ - known) > 7 * keys.size();
}

/// Used while most keys are new. The speculative lookup would then miss nearly every time.
template <class Key, class Pos>
void GroupTable<Key, Pos>::add_each(std::span<const Key> keys, std::size_t base, Pos* ids,
                                    const Key* ahead) {
  size_ =
      detail::vectorised([=, seed = seed_, slots = slots_, groups = groups_.data(), known = size_] {
        std::array<std::uint32_t, detail::block_size> hashes;
        for (std::size_t i = 0; i < keys.size(); ++i) hashes[i] = hash32(keys[i], seed);
        auto size = static_cast<Pos>(known);
        for (std::size_t i = 0; i < keys.size(); ++i) {
          __builtin_prefetch(ahead + i);
          ids[i] =
              find_or_add(slots, groups, size, hashes[i], {keys[i], 1, static_cast<Pos>(base + i)});
        }
        return size;
      });
}

/// Used while the groups are few. Nearly every key then finds its id among the shortcuts, so the
/// branch is predicted. If too many do not, the multiplier does not suit these keys and is changed.
/// With a few dozen groups, that soon gives a perfect hash.
template <class Key, class Pos>
void GroupTable<Key, Pos>::add_through_shortcuts(std::span<const Key> keys, std::size_t base,
                                                 Pos* ids, const Key* ahead) {
  if (!has_shortcuts_) renew_shortcuts();
  const std::size_t known = size_;
  auto size = static_cast<Pos>(known);
  std::size_t misses = 0;
  Group* const groups = groups_.data();
  const std::uint64_t multiplier = multiplier_;
  const auto add_key = [&](std::size_t i) {
    const Key key = keys[i];
    std::uint8_t& shortcut = shortcuts_[key * multiplier >> (64 - shortcut_bits)];
    Pos id = shortcut;
    if (groups[id].key == key) [[likely]] {
      ++groups[id].count;
    } else {
      ++misses;
      id = find_or_add(slots_, groups, size, hash32(key, seed_),
                       {key, 1, static_cast<Pos>(base + i)});
      shortcut = static_cast<std::uint8_t>(id);  // An id that is cut short is still some group's.
    }
    ids[i] = id;
  };
  std::size_t i = 0;
  for (; i + line_keys <= keys.size(); i += line_keys) {
    __builtin_prefetch(ahead + i);
#pragma GCC unroll 8
    for (std::size_t j = 0; j < line_keys; ++j) add_key(i + j);
  }
  for (; i < keys.size(); ++i) add_key(i);
  size_ = size;
  // This is twice as many misses as a random hash has on average.
  has_shortcuts_ = misses - (size_ - known) <= keys.size() * size_ / shortcuts_.size();
}

template <class Key, class Pos>
void GroupTable<Key, Pos>::renew_shortcuts() {
  multiplier_ = detail::hash(multiplier_, seed_ + 1) | 1;
  shortcuts_.fill(0);
  for (std::size_t id = size_; id-- > 0;) {
    shortcuts_[groups_[id].key * multiplier_ >> (64 - shortcut_bits)] =
        static_cast<std::uint8_t>(id);
  }
}

template <class Key, class Pos>
inline Pos GroupTable<Key, Pos>::find_or_add(Slots slots, Group* groups, Pos& size,
                                             std::uint32_t hash, Group added) {
  const Pos tag = slots.tag(hash);
  std::size_t at = slots.home(hash);
  for (; slots.data[at] != 0; at = slots.after(at)) {
    const Pos id = slots.data[at] ^ tag;
    if (id <= slots.id_mask() && groups[id].key == added.key) {
      ++groups[id].count;
      return id;
    }
  }
  slots.data[at] = tag | size;
  groups[size] = added;
  return size++;
}

template <class Key, class Pos>
void GroupTable<Key, Pos>::guess_and_correct(std::span<const Key> keys, std::size_t base, Pos* ids,
                                             const Key* ahead) {
  Guesses guesses;
  if (size_ > state_->tuning.uncached_groups) {
    guess<Residence::memory>(keys, ids, ahead, guesses);
  } else if (size_ > state_->tuning.prefetch_groups) {
    guess<Residence::far_cache>(keys, ids, ahead, guesses);
  } else {
    guess<Residence::near_cache>(keys, ids, ahead, guesses);
  }
  correct(keys, base, ids, guesses);
}

/// The speculative lookup: it assumes that each key belongs to the group in its first slot, counts
/// it there, and records whether that was wrong. No branch depends on a key, so the loads of many
/// keys overlap. For a table outside the caches, it probes on to the first slot with the key's tag,
/// because a cache miss in `correct` would cost more than a mispredicted branch here.
template <class Key, class Pos>
template <Residence Where>
void GroupTable<Key, Pos>::guess(std::span<const Key> keys, Pos* ids, const Key* ahead,
                                 Guesses& guesses) {
  detail::vectorised([=, seed = seed_, slots = slots_, groups = groups_.data(),
                      hashes = guesses.hashes.data(), wrong = guesses.wrong.data()] {
    const std::size_t size = keys.size();
    for (std::size_t i = 0; i < size; ++i) {
      hashes[i] = hash32(keys[i], seed);
      ids[i] = slots.home(hashes[i]);
    }
    const Pos id_mask = slots.id_mask();
    const auto soon = [&](std::size_t i) { return ids[std::min(i + prefetch_distance, size - 1)]; };
    const auto look_up = [&](std::size_t i) {
      if constexpr (Where == Residence::memory) {
        __builtin_prefetch(slots.data + soon(i));
        ids[i] = slots.data[slots.tagged_or_empty(ids[i], slots.tag(hashes[i]))] & id_mask;
      } else {
        ids[i] = slots.data[ids[i]] & id_mask;
      }
    };
    const auto check = [&](std::size_t i) {
      if constexpr (Where != Residence::near_cache) __builtin_prefetch(groups + soon(i), 1);
      Group& group = groups[ids[i]];
      ++group.count;
      wrong[i] = group.key != keys[i];
    };
    const std::size_t lead = Where == Residence::memory ? std::min(size, prefetch_distance) : 0;
    for (std::size_t i = 0; i < lead; ++i) __builtin_prefetch(slots.data + ids[i]);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < size; ++i) look_up(i);
    std::size_t i = 0;
    for (; i + line_keys <= size; i += line_keys) {
      __builtin_prefetch(ahead + i);
      for (std::size_t j = 0; j < line_keys; ++j) check(i + j);
    }
    for (; i < size; ++i) check(i);
    std::fill_n(wrong + size, detail::mask_bits, 0);
  });
}

/// Redoes the keys that were guessed wrong: those that are new, or not in their first slot. It
/// takes them in order, so that ids follow first occurrence.
template <class Key, class Pos>
void GroupTable<Key, Pos>::correct(std::span<const Key> keys, std::size_t base, Pos* ids,
                                   const Guesses& guesses) {
  size_ = detail::vectorised([=, slots = slots_, groups = groups_.data(), known = size_,
                              hashes = guesses.hashes.data(), wrong = guesses.wrong.data()] {
    auto size = static_cast<Pos>(known);
    for (std::size_t begin = 0; begin < keys.size(); begin += detail::mask_bits) {
      detail::for_each_bit(detail::mask_of(wrong + begin), begin, [&](std::size_t i) {
        --groups[ids[i]].count;
        ids[i] =
            find_or_add(slots, groups, size, hashes[i], {keys[i], 1, static_cast<Pos>(base + i)});
      });
    }
    return size;
  });
}

template <class Key, class Pos>
detail::Scratch<Pos> GroupTable<Key, Pos>::sort() {
  detail::Scratch<Group> groups(state_->pool, room_);
  detail::Scratch<Pos> new_id(state_->pool, size_);
  detail::rank_keys<Key, Pos>(
      *state_, size_, [this](std::size_t id) { return groups_[id].key; },
      [&](std::size_t rank, std::size_t id, Key /*key*/) {
        groups[rank] = groups_[id];
        new_id[id] = static_cast<Pos>(rank);
      });
  groups_ = std::move(groups);
  has_shortcuts_ = false;
  make_room(room_);
  return new_id;
}

template <class Key, class Pos>
void GroupTable<Key, Pos>::make_room(std::size_t groups) {
  const std::size_t slots = std::bit_ceil(std::min(groups, max_groups_) * slots_per_group);
  room_ = std::min(slots / slots_per_group, max_groups_);
  if (slot_memory_.size() < slots) {
    slot_memory_ = {};
    slot_memory_ = detail::Scratch<Pos>(state_->pool, slots);
  }
  if (groups_.size() < room_) {
    detail::Scratch<Group> larger(state_->pool, room_);
    std::ranges::copy(this->groups(), larger.data());
    groups_ = std::move(larger);
  }
  slots_ = {slot_memory_.data(), static_cast<unsigned>(std::countr_zero(slots))};
  std::fill_n(slots_.data, slots, 0);
  index_groups();
}

/// Inserts the groups in the order of their ids. Hot keys tend to come early, so they get their
/// first slot.
template <class Key, class Pos>
void GroupTable<Key, Pos>::index_groups() {
  const Slots slots = slots_;
  const std::span<const Group> groups = this->groups();
  std::array<std::uint32_t, 4 * prefetch_distance> hashes;
  for (std::size_t begin = 0; begin < groups.size(); begin += hashes.size()) {
    const std::size_t count = std::min(hashes.size(), groups.size() - begin);
    for (std::size_t i = 0; i < count; ++i) {
      hashes[i] = hash32(groups[begin + i].key, seed_);
      __builtin_prefetch(slots.data + slots.home(hashes[i]), 1);
    }
    for (std::size_t i = 0; i < count; ++i) {
      std::size_t at = slots.home(hashes[i]);
      while (slots.data[at] != 0) at = slots.after(at);
      slots.data[at] = slots.tag(hashes[i]) | static_cast<Pos>(begin + i);
    }
  }
}

#define UNIQ_INSTANTIATE(Key, Pos) template class GroupTable<Key, Pos>;
UNIQ_FOR_EACH_KEY_AND_POS(UNIQ_INSTANTIATE)
#undef UNIQ_INSTANTIATE

}  // namespace uniq::cpu

#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "runtime/call_state.hpp"
#include "runtime/scratch.hpp"

namespace uniq::cpu {

/// The level of the memory hierarchy that holds most of a table.
enum class Residence : std::uint8_t { near_cache, far_cache, memory };

/// A hash table that numbers keys in the order that it meets them, and counts them.
///
/// The groups lie in an array by id. A slot holds only an id and a tag, which is some bits of the
/// hash. So the slots can be sparse enough for nearly every key to be in its first one, and still
/// fit the cache. The tag means that a probe seldom reads another key's group. No key is reserved
/// to mark an empty slot.
template <class Key, class Pos>
class GroupTable {
 public:
  struct Group {
    Key key;
    Pos count;
    Pos first;
  };

  explicit GroupTable(const detail::CallState& state);

  /// Empties the table, and makes room for `expected` groups. The table grows as needed, but never
  /// past room for `most` groups.
  void reset(std::size_t expected, std::size_t most);

  /// Makes this table a copy of `other`, with the same ids.
  void copy(const GroupTable& other);

  /// Counts up to `block_size` keys, and writes their ids to `ids`. A new group's `first` is `base`
  /// plus the key's index. Meanwhile it prefetches `keys.size()` elements from `ahead` on.
  void add(std::span<const Key> keys, std::size_t base, Pos* ids, const Key* ahead);

  /// Renumbers the groups in the order of their keys, and returns the new id for each old one.
  detail::Scratch<Pos> sort();

  std::size_t size() const { return size_; }
  std::span<Group> groups() const { return {groups_.data(), size_}; }

 private:
  struct Guesses;

  struct Slots {
    Pos* data;
    unsigned bits;

    std::size_t size() const { return std::size_t{1} << bits; }
    Pos home(std::uint32_t hash) const {
      return Pos{hash} << (pos_bits - 32) >> (pos_bits - std::min(bits, pos_bits));
    }
    std::size_t after(std::size_t at) const { return (at + 1) & (size() - 1); }
    /// An empty slot reads as id 0.
    Pos id_mask() const { return static_cast<Pos>(size() - 1) & ~occupied; }
    Pos tag(std::uint32_t hash) const {
      return static_cast<Pos>(std::uint64_t{hash} << bits) | occupied;
    }
    std::size_t tagged_or_empty(std::size_t at, Pos wanted) const {
      while ((data[at] ^ wanted) > id_mask() && data[at] != 0) at = after(at);
      return at;
    }
  };

  static constexpr unsigned shortcut_bits = 12;
  static constexpr unsigned pos_bits = 8 * sizeof(Pos);
  static constexpr Pos occupied = Pos{1} << (pos_bits - 1);

  static Pos find_or_add(Slots slots, Group* groups, Pos& size, std::uint32_t hash, Group added);
  void add_each(std::span<const Key> keys, std::size_t base, Pos* ids, const Key* ahead);
  void add_through_shortcuts(std::span<const Key> keys, std::size_t base, Pos* ids,
                             const Key* ahead);
  void renew_shortcuts();
  void guess_and_correct(std::span<const Key> keys, std::size_t base, Pos* ids, const Key* ahead);
  template <Residence Where>
  void guess(std::span<const Key> keys, Pos* ids, const Key* ahead, Guesses& guesses);
  void correct(std::span<const Key> keys, std::size_t base, Pos* ids, const Guesses& guesses);
  void make_room(std::size_t groups);
  void index_groups();

  const detail::CallState* state_;
  std::uint64_t seed_;
  detail::Scratch<Pos> slot_memory_;
  Slots slots_{};
  detail::Scratch<Group> groups_;
  std::size_t size_ = 0;
  std::size_t room_ = 0;
  std::size_t max_groups_ = 0;
  bool mostly_new_ = true;  ///< Whether nearly all keys of the last block were new.
  /// While the groups are few, this holds the likely id of a key, by a hash of one multiplication.
  std::array<std::uint8_t, std::size_t{1} << shortcut_bits> shortcuts_;
  std::uint64_t multiplier_;
  bool has_shortcuts_ = false;
};

}  // namespace uniq::cpu

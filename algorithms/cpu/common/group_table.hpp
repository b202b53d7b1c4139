#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/pool.hpp"

namespace uniq::cpu {

/// Where most of a table lies.
enum class Reach : std::uint8_t { near_cache, far_cache, memory };

/// A hash table that numbers keys in the order that it meets them, and counts them.
///
/// The groups lie in an array by id, and the slots hold only an id and some bits of the hash. So a
/// table that is sparse enough for nearly every key to be in its first slot still fits the cache,
/// and a probe seldom reads a group that is not its own. No key is reserved.
template <class Key, class Pos>
class GroupTable {
 public:
  struct Group {
    Key key;
    Pos count;
    Pos first;
  };

  explicit GroupTable(core::Pool& pool);

  /// Empties it, and makes room for `expected` groups. It grows, but never past room for `most`.
  void reset(std::size_t expected, std::size_t most);

  /// Takes the other's groups and ids.
  void copy(const GroupTable& other);

  /// Counts at most `block_size` keys, and gives their ids. A new group's `first` is `base` plus
  /// the key's index. As many elements from `ahead` on are prefetched meanwhile.
  void add(std::span<const Key> keys, std::size_t base, Pos* ids, const Key* ahead);

  /// Renumbers the groups in the order of their keys, and returns the new id for each old one.
  core::Scratch<Pos> sort();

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

  static constexpr unsigned pos_bits = 8 * sizeof(Pos);
  static constexpr Pos occupied = Pos{1} << (pos_bits - 1);

  static Pos find_or_add(Slots slots, Group* groups, Pos& size, std::uint32_t hash, Group added);
  void add_each(std::span<const Key> keys, std::size_t base, Pos* ids, const Key* ahead);
  void guess_and_correct(std::span<const Key> keys, std::size_t base, Pos* ids, const Key* ahead);
  template <Reach Where>
  void guess(std::span<const Key> keys, Pos* ids, const Key* ahead, Guesses& guesses);
  void correct(std::span<const Key> keys, std::size_t base, Pos* ids, const Guesses& guesses);
  void make_room(std::size_t groups);
  void index_groups();

  core::Pool* pool_;
  std::uint64_t seed_;
  core::Scratch<Pos> slot_memory_;
  Slots slots_{};
  core::Scratch<Group> groups_;
  std::size_t size_ = 0;
  std::size_t room_ = 0;
  std::size_t most_ = 0;
  bool mostly_new_ = true;  ///< The keys of the last block.
};

}  // namespace uniq::cpu

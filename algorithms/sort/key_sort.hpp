// Sorting on Highway's vectorised quicksort, which picks its instruction set at run time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "runtime/call_state.hpp"
#include "runtime/function_ref.hpp"
#include "runtime/scratch.hpp"

namespace uniq::detail {

void sort_keys(std::span<std::uint16_t> keys);
void sort_keys(std::span<std::uint32_t> keys);
void sort_keys(std::span<std::uint64_t> keys);

/// A stable sort for a few keys. Their positions move with them.
template <class Key, class Pos>
void sort_by_insertion(Key* keys, Pos* positions, std::size_t size) {
  for (std::size_t i = 1; i < size; ++i) {
    for (std::size_t j = i; j > 0 && keys[j] < keys[j - 1]; --j) {
      std::swap(keys[j], keys[j - 1]);
      std::swap(positions[j], positions[j - 1]);
    }
  }
}

/// Fills `keys` with the keys from position `begin` on.
template <class Key>
using KeySource = FunctionRef<std::size_t /*begin*/, std::span<Key> /*keys*/>;

/// Keys in ascending order, each with the position that it came from. Equal keys keep their order.
template <class Key, class Pos>
struct SortedKeys {
  SortedKeys(const CallState& state, std::size_t size, const KeySource<Key>& source);

  Scratch<Key> keys;
  Scratch<Pos> positions;
};

}  // namespace uniq::detail

#pragma once

#include <cstdint>

namespace uniq::cpu {

/// A hash that works in 32 bits, so that loops over it vectorise. The top bits of the result depend
/// on every bit of the key, and unrelated seeds give unrelated hashes.
template <class Key>
std::uint32_t hash32(Key key, std::uint64_t seed) {
  std::uint32_t mixed = static_cast<std::uint32_t>(key ^ seed) * 0x9e3779b1;
  mixed ^= mixed >> 15;
  mixed = (mixed + static_cast<std::uint32_t>(seed >> 32)) * 0x85ebca6b;
  if constexpr (sizeof(Key) == 8) {
    mixed = (mixed ^ static_cast<std::uint32_t>(key >> 32)) * 0x27d4eb2f;
  }
  mixed ^= mixed >> 16;
  return mixed * 0xc2b2ae35;
}

}  // namespace uniq::cpu

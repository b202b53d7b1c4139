#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace uniq::detail {

inline constexpr std::size_t mask_bits = 64;

/// Packs 64 bytes that are each 0 or 1 into 64 bits. One multiplication gathers eight of them.
inline std::uint64_t mask_of(const std::uint8_t* flags) {
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t mask = 0;
  for (std::size_t i = 0; i < mask_bits; i += 8) {
    std::uint64_t eight = 0;
    std::memcpy(&eight, flags + i, sizeof eight);
    mask |= (eight * 0x0102040810204080 >> 56) << i;
  }
  return mask;
}

/// Calls `visit(base + index)` for each bit that is set, from the lowest.
template <class Visit>
void for_each_bit(std::uint64_t mask, std::size_t base, Visit visit) {
  for (; mask != 0; mask &= mask - 1) {
    visit(base + static_cast<std::size_t>(std::countr_zero(mask)));
  }
}

}  // namespace uniq::detail

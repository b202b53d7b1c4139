#pragma once

#include <cstdint>

/// Expands `each(Key, Pos)` for every pair of types that `cpu_kernel` uses, for explicit
/// instantiations.
#define UNIQ_FOR_EACH_KEY_AND_POS(each)       \
  UNIQ_FOR_EACH_KEY_WITH(each, std::uint32_t) \
  UNIQ_FOR_EACH_KEY_WITH(each, std::uint64_t)

#define UNIQ_FOR_EACH_KEY_WITH(each, Pos) \
  each(std::uint8_t, Pos) each(std::uint16_t, Pos) each(std::uint32_t, Pos) each(std::uint64_t, Pos)

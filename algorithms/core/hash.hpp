#pragma once

#include <cstddef>
#include <cstdint>

#include "core/portable.hpp"

namespace uniq::core {

/// Random for each process, so that no fixed input is slow everywhere. The environment variable
/// UNIQ_HASH_SEED sets it, to repeat a run. No output depends on it.
std::uint64_t hash_seed();

/// XXH3.
std::uint64_t hash_bytes(const void* data, std::size_t bytes, std::uint64_t seed);

/// Every bit of the key reaches the top bits, which are the ones to use. One multiplication alone
/// would crowd keys that differ by certain strides.
UNIQ_HOST_DEVICE inline std::uint64_t hash(std::uint64_t key, std::uint64_t seed) {
  std::uint64_t mixed = (key ^ seed) * 0x9e3779b97f4a7c15;
  mixed ^= mixed >> 32;
  return mixed * 0xd6e8feb86659fd93;
}

}  // namespace uniq::core

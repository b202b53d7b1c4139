#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/host_device.hpp"

namespace uniq::detail {

/// The seed is random in each process, so that no fixed input is slow everywhere. To repeat a run,
/// set it with the environment variable UNIQ_HASH_SEED. No output depends on it.
std::uint64_t hash_seed();

/// XXH3.
std::uint64_t hash_bytes(const void* data, std::size_t bytes, std::uint64_t seed);

/// Use the top bits of the result, which depend on every bit of the key. With only one
/// multiplication, keys that differ by certain strides would collide.
UNIQ_HOST_DEVICE inline std::uint64_t hash(std::uint64_t key, std::uint64_t seed) {
  std::uint64_t mixed = (key ^ seed) * 0x9e3779b97f4a7c15;
  mixed ^= mixed >> 32;
  return mixed * 0xd6e8feb86659fd93;
}

}  // namespace uniq::detail

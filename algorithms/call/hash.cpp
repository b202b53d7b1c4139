#include "call/hash.hpp"

#define XXH_INLINE_ALL  // So that the library links no more than TBB and Highway.
#include <xxhash.h>

#include <cstdlib>
#include <random>

namespace uniq::detail {

std::uint64_t hash_seed() {
  static const std::uint64_t seed = [] {
    if (const char* text = std::getenv("UNIQ_HASH_SEED")) {
      return hash(std::strtoull(text, nullptr, 10), 1);
    }
    std::random_device random;
    return (std::uint64_t{random()} << 32) | random();
  }();
  return seed;
}

std::uint64_t hash_bytes(const void* data, std::size_t bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(data, bytes, seed);
}

}  // namespace uniq::detail

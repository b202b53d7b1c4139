#include "core/hash.hpp"

#include <cstdlib>
#include <random>

namespace uniq::core {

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

}  // namespace uniq::core

#include "worker/heap_offsets.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <functional>

#include "workload/generated/random.hpp"

namespace uniqbench {
namespace {

constexpr std::uintptr_t huge_page = std::uintptr_t{2} << 20;
/// The spacer is a mapping that is too large for any gap between the shared libraries, so the
/// kernel puts it below them all.
constexpr std::size_t spacer_bytes = 8 * huge_page;
/// The most gaps of one size that are filled. The limit ends the search on a system that places
/// mappings upwards.
constexpr int most_gaps = 16;

/// The distance from `address` up to the next address with that offset in a huge page.
std::uintptr_t distance_to(std::uintptr_t offset, const void* address) {
  return (offset - reinterpret_cast<std::uintptr_t>(address)) % huge_page;
}

void* reserve_addresses(std::size_t bytes) {
  return mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/// The kernel puts a mapping in the highest gap that fits. The gaps above the spacer have random
/// sizes, so they are filled to keep later mappings out of them.
void fill_gaps_above(const void* spacer, std::size_t page) {
  for (std::size_t bytes = huge_page / 2; bytes >= page; bytes /= 2) {
    for (int gap = 0; gap < most_gaps; ++gap) {
      void* filler = reserve_addresses(bytes);
      if (std::greater<const void*>{}(filler, spacer)) continue;
      munmap(filler, bytes);
      break;
    }
  }
}

}  // namespace

void seed_heap_offsets(std::uint64_t seed) {
  const auto page = static_cast<std::uintptr_t>(getpagesize());
  Random random = Random(seed).split("layout");
  const auto offset = [&] { return random.below(huge_page / page) * page; };

  // These calls reserve only addresses, and no memory. If one fails, the offsets just stay random.
  sbrk(static_cast<std::intptr_t>(distance_to(offset(), sbrk(0))));
  void* spacer = reserve_addresses(spacer_bytes);
  if (spacer == MAP_FAILED) return;
  fill_gaps_above(spacer, page);
  munmap(spacer, distance_to(offset(), spacer));
}

}  // namespace uniqbench

// TensorFlow's kernel today: absl::flat_hash_map, reserved for 2n keys, and counts in a second
// pass. The table never grows, but a few groups lie scattered over all of it.
#include "peers/peers.hpp"

#ifdef UNIQ_HAVE_ABSEIL

#include <absl/container/flat_hash_map.h>

#include <memory>

#include "cpu/common/map_pipeline.hpp"
#include "peers/huge_page_allocator.hpp"

namespace uniq {
namespace {

/// If its allocation fails, Abseil's map keeps the new capacity, and cannot be destroyed. Ours
/// allocates only here, while it is empty and owns nothing, so it can simply be made again.
template <class Base>
struct ReservedOnce : Base {
  void reserve(std::size_t size) {
    try {
      Base::reserve(size);
    } catch (const std::bad_alloc&) {
      std::construct_at(this);
      throw;
    }
  }
};

struct AbslFlatHashMap {
  template <class Key, class Pos>
  using Map =
      ReservedOnce<absl::flat_hash_map<Key, Pos, absl::Hash<Key>, std::equal_to<>,
                                       peers::HugePageAllocator<std::pair<const Key, Pos>>>>;
  static constexpr std::size_t reserved_per_key = 2;
  static constexpr bool counts_from_inverse = true;

  static std::size_t bytes_of(const auto& map) {
    return map.capacity() * (sizeof *map.begin() + 1);
  }
};

}  // namespace
}  // namespace uniq

#endif

const uniq::core::Definition uniq::peers::absl_flat_hash_map{
    .name = "absl_flat_hash_map",
    .description = "TensorFlow's kernel today: one absl::flat_hash_map, reserved for 2n keys",
#ifdef UNIQ_HAVE_ABSEIL
    .kernel = core::cpu_kernel<cpu::MapPipeline<uniq::AbslFlatHashMap>::For>,
#endif
    .needs = "Abseil (libabsl-dev)",
#ifdef UNIQ_HAVE_ABSEIL
    .string_kernel = cpu::MapPipeline<uniq::AbslFlatHashMap>::on_strings,
#endif
};

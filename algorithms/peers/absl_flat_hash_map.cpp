// TensorFlow's kernel today: one absl::flat_hash_map, reserved for 2n keys, and counts in a second
// pass.
//
// The expected time is O(n), and memory is proportional to n. The table never grows, which helps
// when most keys are distinct. It loses with few groups, because they lie scattered over the whole
// table.
#include "uniq/detail/kernel.hpp"

#ifdef UNIQ_HAVE_ABSEIL

#include <absl/container/flat_hash_map.h>

#include <memory>

#include "cpu/baselines/map_pipeline.hpp"
#include "peers/huge_page_allocator.hpp"

namespace uniq::peers {
namespace {

/// If an allocation fails, Abseil's map keeps its new capacity and can no longer be destroyed. This
/// map allocates only in `reserve`, while it is empty and owns nothing, so it can simply be
/// constructed again.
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
  using Map = ReservedOnce<absl::flat_hash_map<Key, Pos, absl::Hash<Key>, std::equal_to<>,
                                               HugePageAllocator<std::pair<const Key, Pos>>>>;
  static constexpr std::size_t reserved_per_key = 2;
  static constexpr bool counts_from_inverse = true;

  static std::size_t bytes_of(const auto& map) {
    return map.capacity() * (sizeof *map.begin() + 1);
  }
};

}  // namespace
}  // namespace uniq::peers

#endif

namespace uniq::definitions {

extern const detail::Definition absl_flat_hash_map{
    .name = "absl_flat_hash_map",
    .description = "TensorFlow's kernel today: one absl::flat_hash_map, reserved for 2n keys",
#ifdef UNIQ_HAVE_ABSEIL
    .kernel = detail::cpu_kernel<cpu::MapPipeline<peers::AbslFlatHashMap>::For>,
#endif
    .needs = "Abseil (libabsl-dev)",
#ifdef UNIQ_HAVE_ABSEIL
    .string_kernel = cpu::MapPipeline<peers::AbslFlatHashMap>::on_strings,
#endif
    .origin = Origin::peer,
};

}  // namespace uniq::definitions

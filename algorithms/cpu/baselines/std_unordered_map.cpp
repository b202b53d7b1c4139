// TensorFlow's original kernel, and the baseline that speeds are stated against. One
// std::unordered_map, reserved for 2n keys as TensorFlow's is, gives ids by first occurrence.
// Counts come from a second pass.
//
// The expected time is O(n). Memory is 16 bytes of buckets per element, and a heap node per group.
// It does best with few groups. Each lookup chases pointers, so it falls far behind once the groups
// leave the cache.
#include <unordered_map>

#include "cpu/baselines/map_pipeline.hpp"

namespace uniq::cpu {
namespace {

struct StdUnorderedMap {
  template <class Key, class Pos>
  using Map = std::unordered_map<Key, Pos>;
  static constexpr std::size_t reserved_per_key = 2;
  static constexpr bool counts_from_inverse = true;

  /// A node of libstdc++'s map, as malloc rounds it.
  static constexpr std::size_t node_bytes = 32;

  static std::size_t bytes_of(const auto& map) {
    return map.bucket_count() * sizeof(void*) + map.size() * node_bytes;
  }
};

}  // namespace
}  // namespace uniq::cpu

namespace uniq::definitions {

extern const detail::Definition std_unordered_map{
    .name = "std_unordered_map",
    .description = "TensorFlow's kernel: one std::unordered_map, counts in a second pass",
    .kernel = detail::cpu_kernel<cpu::MapPipeline<cpu::StdUnorderedMap>::For>,
    .string_kernel = cpu::MapPipeline<cpu::StdUnorderedMap>::on_strings,
    .origin = Origin::baseline,
};

}  // namespace uniq::definitions

// TensorFlow's original kernel, and the baseline that speeds are stated against. One
// std::unordered_map, reserved for 2n keys as TensorFlow's is, gives ids by first occurrence.
// Counts come from a second pass.
//
// Expected O(n) time. Memory is 16 bytes of buckets per element and a heap node per group. Each
// lookup chases pointers, so it falls far behind once the groups leave the cache.
#include <unordered_map>

#include "core/registry.hpp"
#include "cpu/common/map_pipeline.hpp"

namespace uniq {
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

const core::Definition builtin::std_unordered_map{
    .name = "std_unordered_map",
    .description = "TensorFlow's kernel: one std::unordered_map, counts in a second pass",
    .kernel = core::cpu_kernel<cpu::MapPipeline<StdUnorderedMap>::For>,
    .string_kernel = cpu::MapPipeline<StdUnorderedMap>::on_strings,
};

}  // namespace uniq

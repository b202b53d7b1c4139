// boost::unordered_flat_map as a careful user would call it: it grows with the groups, and the
// counts are taken in the same pass.
//
// The expected time is O(n), on one thread, and the map's memory is proportional to k. It does well
// while the groups fit the cache. With many groups, it loses time to rehashing and cache misses.
#include "uniq/detail/kernel.hpp"

#ifdef UNIQ_HAVE_BOOST

#include <boost/unordered/unordered_flat_map.hpp>

#include "cpu/baselines/map_pipeline.hpp"
#include "peers/huge_page_allocator.hpp"

namespace uniq::peers {
namespace {

struct BoostFlatMap {
  template <class Key, class Pos>
  using Map = boost::unordered_flat_map<Key, Pos, boost::hash<Key>, std::equal_to<>,
                                        HugePageAllocator<std::pair<const Key, Pos>>>;
  static constexpr std::size_t reserved_per_key = 0;
  static constexpr bool counts_from_inverse = false;

  static std::size_t bytes_of(const auto& map) {
    return map.bucket_count() * (sizeof *map.begin() + 1);
  }
};

}  // namespace
}  // namespace uniq::peers

#endif

namespace uniq::definitions {

extern const detail::Definition boost_flat_map{
    .name = "boost_flat_map",
    .description = "One boost::unordered_flat_map that grows with the groups",
#ifdef UNIQ_HAVE_BOOST
    .kernel = detail::cpu_kernel<cpu::MapPipeline<peers::BoostFlatMap>::For>,
#endif
    .needs = "Boost 1.81 or later (libboost1.81-dev)",
#ifdef UNIQ_HAVE_BOOST
    .string_kernel = cpu::MapPipeline<peers::BoostFlatMap>::on_strings,
#endif
    .origin = Origin::peer,
};

}  // namespace uniq::definitions

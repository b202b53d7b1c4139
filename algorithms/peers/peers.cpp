#include "uniq/peers.hpp"

#include "peers/peers.hpp"

namespace uniq {

std::vector<Backend> backends_and_peers() {
  std::vector<Backend> all(backends().begin(), backends().end());
  all.insert(all.end(), {peers::absl_flat_hash_map.backend(), peers::boost_flat_map.backend(),
                         peers::tbb_parallel_sort.backend()});
  return all;
}

}  // namespace uniq

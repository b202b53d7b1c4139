#include "runtime/tuning.hpp"

#include <unistd.h>

#include <algorithm>

namespace uniq::detail {
namespace {

/// It is read when the library is loaded, because asking can take microseconds in a virtual
/// machine. It is 0 where the system does not know it.
const long reported_l2_bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);

}  // namespace

std::size_t l2_cache_bytes() { return std::clamp(reported_l2_bytes, 512L << 10, 2L << 20); }

}  // namespace uniq::detail

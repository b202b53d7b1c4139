#include "workload/generated/random.hpp"

#include <Random123/threefry.h>
#include <xxhash.h>

#include <cmath>
#include <limits>

namespace uniqbench {

ThreefryBlock threefry(const ThreefryBlock& counter, const ThreefryBlock& key) {
  const threefry4x64_ctr_t out = threefry4x64_R(
      20, {{counter[0], counter[1], counter[2], counter[3]}}, {{key[0], key[1], key[2], key[3]}});
  return {out.v[0], out.v[1], out.v[2], out.v[3]};
}

Random Random::split(std::uint64_t label) const {
  Random child(0);
  // The counter ends in 1, so it never equals a counter that `next` uses.
  child.key_ = threefry({label, 0, 0, 1}, key_);
  return child;
}

Random Random::split(std::string_view label) const {
  return split(XXH3_64bits(label.data(), label.size()));
}

template <class Float>
Float uniform_float(std::uint64_t mantissa, Float low, Float high) {
  // Exactly the number in [1, 2) with this mantissa, less 1.
  const Float unit = static_cast<Float>(mantissa) * std::numeric_limits<Float>::epsilon();
  const Float value = unit * (high - low) + low;
  return value < high ? value : std::nextafter(high, low);  // Rounding can reach `high`.
}

template float uniform_float(std::uint64_t, float, float);
template double uniform_float(std::uint64_t, double, double);

}  // namespace uniqbench

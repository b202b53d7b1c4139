// The probe: one pass over the keys that finds their range and estimates their groups. A backend
// chooses its route and sizes its tables from the result.
#pragma once

#include <bit>
#include <cstddef>
#include <limits>

#include "cuda/job.hpp"

namespace uniq::gpu {

/// Every key is `low + (offset << shift)`, for an offset from 0 to `last`. The default is any key.
template <class Key>
struct KeyRange {
  Key low = 0;
  Key last = std::numeric_limits<Key>::max();
  unsigned shift = 0;

  UNIQ_DEVICE Key offset(Key key) const {
    return static_cast<Key>(static_cast<Key>(key - low) >> shift);
  }
  UNIQ_DEVICE Key key_at(std::size_t offset) const {
    return static_cast<Key>(low + (offset << shift));
  }
  int bits() const { return static_cast<int>(std::bit_width(last)); }
};

template <class Key>
struct Profile {
  KeyRange<Key> range;  ///< Exact.
  double groups;        ///< An estimate with a standard error of 6.5%.
  double repeat_share;  ///< The share of the keys that equal the key before them.
};

/// Runs the probe, and waits for the stream.
template <class Key>
Profile<Key> probe(const Job<Key>& job);

}  // namespace uniq::gpu

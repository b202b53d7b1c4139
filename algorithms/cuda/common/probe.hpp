// One pass over the keys, which tells a backend its route and the size of its tables.
#pragma once

#include <bit>
#include <cstddef>
#include <limits>

#include "cuda/common/job.hpp"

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
  double repeat_share;  ///< Of the keys that equal the one before.
};

/// It waits for the stream.
template <class Key>
Profile<Key> probe(const Job<Key>& job);

}  // namespace uniq::gpu

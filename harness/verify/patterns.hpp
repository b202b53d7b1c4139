// Bit patterns that the fixed and the random cases share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "model/elements.hpp"

namespace uniqbench {

using Bits = std::vector<std::uint64_t>;

template <class Element>
Bits series(std::size_t size, Element element) {
  Bits bits(size);
  for (std::size_t i = 0; i < size; ++i) bits[i] = element(i);
  return bits;
}

inline std::uint64_t top_bit(uniq::DType dtype) {
  return std::uint64_t{1} << (8 * uniq::size_of(dtype) - 1);
}

/// The patterns at which encodings, empty markers and comparisons go wrong.
inline Bits edge_values(uniq::DType dtype) {
  const std::uint64_t top = top_bit(dtype);
  Bits edges{0, 1, 2, top - 1, top, top + 1, 2 * top - 1, 2 * top - 2};
  if (kind_of(dtype) == DTypeKind::floating) {
    const std::uint64_t infinity = float_format(dtype).infinity();
    for (const std::uint64_t near : {infinity - 1, infinity, infinity + 1}) {
      edges.insert(edges.end(), {near, near | top});
    }
  }
  return edges;
}

}  // namespace uniqbench

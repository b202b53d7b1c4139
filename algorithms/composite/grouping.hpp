// The groups of rows or strings, on the host or the device, before they are written out.
#pragma once

#include <array>
#include <cstddef>

#include "call/outputs.hpp"
#include "runtime/scratch.hpp"

namespace uniq::detail {

/// If the caller asked for the inverse, it is written to the caller's memory. Everything else lies
/// in scratch memory, since the groups may still be reordered or found again.
class Grouping {
 public:
  explicit Grouping(const Call& checked);

  /// Calls `kernel` on one unsigned key for each element. The result replaces any earlier groups.
  template <class Key>
  void find(Kernel kernel, const Key* keys, Order order, bool needs_inverse) {
    find(kernel, keys, sizeof(Key), order, needs_inverse);
  }

  /// These two are for a backend that assigns the group ids itself, on the host. It writes the ids
  /// to `open_inverse()`, and `derive_from_inverse` then computes the counts and first positions.
  IndexArray open_inverse();
  void derive_from_inverse(std::size_t groups);

  const Call& call;
  const std::size_t elements;
  std::size_t size = 0;
  IndexArray inverse;
  IndexArray counts;  ///< Only if they are asked for.
  IndexArray first;

 private:
  void find(Kernel kernel, const void* keys, std::size_t key_bytes, Order order,
            bool needs_inverse);
  void* borrow(Output output, std::size_t bytes);
  IndexArray indices(Output output) const;

  IndexType index_type_;
  void* inverse_data_;
  std::array<Scratch<std::byte>, output_count> memory_;
};

}  // namespace uniq::detail

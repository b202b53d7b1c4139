// The groups of rows or strings, on the host or the device, before they are written out.
#pragma once

#include <array>
#include <cstddef>

#include "core/outputs.hpp"
#include "core/pool.hpp"

namespace uniq::core {

/// The inverse is the caller's own if it is asked for. The rest lies in scratch memory, since the
/// groups may yet be reordered or found again.
class Grouping {
 public:
  explicit Grouping(const Call& checked);

  /// Has the backend group one unsigned key for each element. It replaces any earlier groups.
  template <class Key>
  void find(const Backend& backend, const Key* keys, Order order, bool needs_inverse) {
    find(backend, keys, sizeof(Key), order, needs_inverse);
  }

  /// For a backend that numbers the groups itself: it fills `open_inverse()`, and `tally` works out
  /// the rest. Only on the host.
  IndexArray open_inverse();
  void tally(std::size_t groups);

  const Call& call;
  const std::size_t elements;
  std::size_t size = 0;
  IndexArray inverse;
  IndexArray counts;  ///< Only if they are asked for.
  IndexArray first;

 private:
  void find(const Backend& backend, const void* keys, std::size_t key_bytes, Order order,
            bool needs_inverse);
  void* borrow(Output output, std::size_t bytes);
  IndexArray indices(Output output) const;

  IndexType index_type_;
  void* inverse_data_;
  std::array<Scratch<std::byte>, output_count> memory_;
};

}  // namespace uniq::core

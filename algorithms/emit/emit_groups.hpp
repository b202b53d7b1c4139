// The last stage of a backend that has collected groups: rank them, and write the outputs.
#pragma once

#include <cstddef>
#include <cstdint>

#include "call/job.hpp"

namespace uniq::detail {

enum class IdOrder : std::uint8_t { by_first, by_key, arbitrary };

/// A strided view: a plain array, or one member of each struct in an array.
template <class T>
class Column {
 public:
  Column(const T* first = nullptr, std::size_t stride_bytes = sizeof(T))
      : first_(reinterpret_cast<const std::byte*>(first)), stride_(stride_bytes) {}

  /// Zero if the column is null.
  T operator[](std::size_t i) const {
    return first_ != nullptr ? *reinterpret_cast<const T*>(first_ + i * stride_) : 0;
  }

 private:
  const std::byte* first_;
  std::size_t stride_;
};

/// The groups that a backend found, as columns that are indexed by its own group ids. `job.inverse`
/// holds the same ids.
template <class Key, class Pos>
struct Groups {
  std::size_t size = 0;
  IdOrder id_order = IdOrder::arbitrary;
  Column<Key> keys{};
  Column<Pos> counts{};  ///< Needed if counts are asked for.
  Column<Pos> first{};   ///< Needed if `needs_first`.

  static bool needs_first(const Job<Key>& job, IdOrder id_order) {
    // Arbitrary ids may differ between calls, so `any` order ranks them by first position too.
    if (id_order == IdOrder::arbitrary && job.options.order == Order::any) return true;
    return job.needs_first();
  }

  /// Writes the outputs in the order asked for, and renumbers the inverse if that order differs.
  /// It renumbers on the call's threads if `parallel`.
  void emit(Job<Key>& job, bool parallel = false) const;

  /// Like `emit`, but leaves the inverse alone. It returns the rank of each id if the inverse must
  /// be renumbered, and otherwise an empty array.
  Scratch<Pos> write(Job<Key>& job) const;
};

/// Replaces each id in [begin, end) of the inverse by `new_id[id]`.
template <class Pos>
void renumber(IndexArray inverse, std::size_t begin, std::size_t end, const Pos* new_id) {
  inverse.with_type([=]<class Index>(Index* ids) {
    for (std::size_t i = begin; i < end; ++i) ids[i] = static_cast<Index>(new_id[ids[i]]);
  });
}

}  // namespace uniq::detail

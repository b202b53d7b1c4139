#pragma once

#include <cstddef>
#include <cstdlib>
#include <new>

#include "runtime/allocator.hpp"

namespace uniq::peers {

/// Gives a peer's table the huge pages that ours have.
template <class T>
struct HugePageAllocator {
  using value_type = T;

  HugePageAllocator() = default;
  template <class Other>
  explicit(false) HugePageAllocator(const HugePageAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) {
    void* const data = detail::host_allocate(count * sizeof(T));
    if (data == nullptr) throw std::bad_alloc();
    return static_cast<T*>(data);
  }
  void deallocate(T* data, std::size_t /*count*/) { std::free(data); }

  bool operator==(const HugePageAllocator& /*other*/) const = default;
};

}  // namespace uniq::peers

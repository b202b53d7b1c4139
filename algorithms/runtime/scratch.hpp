// Scratch memory with an owner: arrays and containers that borrow from a pool, and give the memory
// back when they are destroyed.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

#include "runtime/pool.hpp"

namespace uniq::detail {

/// An uninitialised array, borrowed from a pool. Its data is null if it is empty.
template <class T>
class Scratch {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Scratch() = default;
  Scratch(Pool& pool, std::size_t size, Memory memory = Memory::host)
      : pool_(&pool),
        data_(size == 0 ? nullptr : static_cast<T*>(pool.borrow(memory, size * sizeof(T)))),
        size_(size) {}
  Scratch(Scratch&& other) noexcept { swap(other); }
  Scratch& operator=(Scratch&& other) noexcept {
    Scratch(std::move(other)).swap(*this);
    return *this;
  }
  ~Scratch() {
    if (data_ != nullptr) pool_->give_back(data_);
  }

  T* data() const { return data_; }
  std::size_t size() const { return size_; }
  T* begin() const { return data_; }
  T* end() const { return data_ + size_; }
  T& operator[](std::size_t i) const { return data_[i]; }

  /// Makes room for `size` elements in an array that is reused. If the array must grow, it loses
  /// its content and takes some extra room.
  T* at_least(Pool& pool, std::size_t size) {
    if (size > size_) {
      const std::size_t extra = size_ / 2;
      *this = {};
      *this = Scratch(pool, size + extra);
    }
    return data_;
  }

 private:
  void swap(Scratch& other) noexcept {
    std::swap(pool_, other.pool_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
  }

  Pool* pool_ = nullptr;
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

/// A standard allocator over a pool, so that a warm workspace also serves containers and Thrust.
template <class T>
struct PoolAllocator {
  using value_type = T;

  explicit PoolAllocator(Pool& lender, Memory where = Memory::host)
      : pool(&lender), memory(where) {}
  template <class Other>
  explicit PoolAllocator(const PoolAllocator<Other>& other)
      : pool(other.pool), memory(other.memory) {}

  T* allocate(std::size_t size) const {
    return size == 0 ? nullptr : static_cast<T*>(pool->borrow(memory, size * sizeof(T)));
  }
  void deallocate(T* data, std::size_t /*size*/) const { pool->give_back(data); }
  friend bool operator==(const PoolAllocator&, const PoolAllocator&) = default;

  Pool* pool;
  Memory memory;
};

/// A vector in a pool's memory, for elements with a destructor, which a Scratch cannot hold.
template <class T>
struct PoolVector : std::vector<T, PoolAllocator<T>> {
  explicit PoolVector(Pool& pool, std::size_t size = 0)
      : std::vector<T, PoolAllocator<T>>(size, PoolAllocator<T>(pool)) {}
};

/// Counts the heap memory of a container against a pool's limit. The baselines keep their
/// containers' own allocators, as the frameworks do, and report an estimate after each block of
/// keys.
class HeapCharge {
 public:
  explicit HeapCharge(Pool& pool) : pool_(pool) {}
  HeapCharge(const HeapCharge&) = delete;
  HeapCharge& operator=(const HeapCharge&) = delete;
  ~HeapCharge() { pool_.refund(bytes_); }

  void grow_to(std::size_t bytes) {
    if (bytes <= bytes_) return;
    pool_.charge(bytes - bytes_);
    bytes_ = bytes;
  }

 private:
  Pool& pool_;
  std::size_t bytes_ = 0;
};

}  // namespace uniq::detail

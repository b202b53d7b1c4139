// The inside of a Workspace: blocks that are lent to a call and kept for the next one.
#pragma once

#include <array>
#include <cstddef>
#include <mutex>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/arena.hpp"
#include "core/tuning.hpp"
#include "uniq/memory.hpp"
#include "uniq/workspace.hpp"

namespace uniq::core {

/// A call's threads may borrow and charge at the same time.
class Pool {
 public:
  static Pool& of(Workspace& workspace);

  explicit Pool(std::size_t limit) : limit_(limit) { blocks_.reserve(usual_blocks); }

  /// Before a call, it replaces the blocks that earlier calls added by one arena, with a quarter to
  /// spare. Separate blocks would fit only arrays of their own sizes. A pool with a limit keeps its
  /// blocks, since an arena that is in use cannot be dropped to make room.
  void consolidate(Memory memory);

  /// A slice of the arena, or the smallest idle block that fits, or a new one. It may hold
  /// anything.
  void* borrow(Memory memory, std::size_t bytes);
  void give_back(const void* data) noexcept;

  /// Counts memory against the limit, dropping idle blocks to make room. Throws OutOfMemory.
  void charge(std::size_t bytes);
  void refund(std::size_t bytes) noexcept;

  std::size_t held() const { return held_; }
  std::size_t peak() const { return peak_; }

  /// While it lives, no block is lent twice, so that an equal call later finds every block it
  /// needs.
  class Hold {
   public:
    /// Without `may_allocate`, a missing block throws std::invalid_argument.
    Hold(Pool& pool, bool may_allocate);
    Hold(const Hold&) = delete;
    Hold& operator=(const Hold&) = delete;
    ~Hold();

   private:
    Pool& pool_;
  };

  Tuning tuning;
  std::string_view route;

 private:
  struct Block {
    Allocation allocation;
    Memory memory;
    bool lent;
  };

  static constexpr std::size_t usual_blocks = 8;

  // These need the lock.
  void take(std::size_t bytes);
  void drop_outgrown_block(Memory memory, std::size_t bytes);
  void drop_idle_blocks();

  std::mutex mutex_;
  std::vector<Block> blocks_;
  std::array<Arena, 2> arenas_;  ///< By Memory.
  std::size_t limit_;
  std::size_t held_ = 0;
  std::size_t peak_ = 0;
  bool holding_ = false;
  bool may_allocate_ = true;
};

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

  /// For an array that serves many times. If it must grow it loses its content, and takes extra.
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

/// For containers and Thrust, so that a warm workspace serves them too.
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

/// For elements that own something, which a Scratch cannot hold.
template <class T>
struct PoolVector : std::vector<T, PoolAllocator<T>> {
  explicit PoolVector(Pool& pool, std::size_t size = 0)
      : std::vector<T, PoolAllocator<T>>(size, PoolAllocator<T>(pool)) {}
};

/// Counts a node-based container against a pool's limit. The baselines keep their containers' own
/// allocators, as the frameworks do, and report an estimate between blocks of keys.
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

}  // namespace uniq::core

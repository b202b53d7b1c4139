#pragma once

#include <array>
#include <cstddef>
#include <mutex>

namespace uniq::detail {

/// Freed blocks of host memory that wait to be used again. malloc hands large blocks back to the
/// system at once, and faulting their pages in again can take longer than the call itself.
///
/// The blocks come from `host_allocate`. When a bound is reached, the oldest ones are freed. The
/// destructor is trivial and frees nothing, so that a static object still works during exit.
class KeptBlocks {
 public:
  explicit constexpr KeptBlocks(std::size_t max_bytes) : max_bytes_(max_bytes) {}

  /// Returns a block of at least that size, or null if the memory has run out.
  void* allocate(std::size_t bytes);
  /// `bytes` is the size that the block was allocated with.
  void deallocate(void* data, std::size_t bytes) noexcept;

  /// Frees every block that is kept.
  void release() noexcept;

  /// A process holds this while it forks, so that the child does not inherit it locked.
  std::mutex mutex;

 private:
  struct Block {
    void* data;
    std::size_t bytes;
  };

  bool keeps(std::size_t bytes) const;
  void* take(std::size_t bytes);
  void remove(std::size_t index);

  std::size_t max_bytes_;
  std::array<Block, 128> blocks_{};  ///< From the oldest to the newest.
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace uniq::detail

// Owned host or device memory, and the card that device memory lies on.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "uniq/types.hpp"

namespace uniq {

/// A `cudaStream_t`, without CUDA's headers. Null is the default stream.
struct Stream {
  void* handle = nullptr;
};

/// Uninitialised memory, aligned for any dtype. Large host blocks ask for huge pages. Device
/// blocks come from a CUDA memory pool, which keeps up to an eighth of the card for reuse.
class Allocation {
 public:
  Allocation() = default;
  /// Throws OutOfMemory.
  Allocation(Memory memory, std::size_t bytes);

  std::byte* data() const { return data_.get(); }
  std::size_t bytes() const { return data_ ? bytes_ : 0; }

 private:
  std::unique_ptr<std::byte, void (*)(void*)> data_{nullptr, nullptr};
  std::size_t bytes_ = 0;
};

/// Copies within or between host and device memory, after the stream's earlier work. The copy is
/// complete on return.
void copy(void* to, Memory to_memory, const void* from, Memory from_memory, std::size_t bytes,
          Stream stream = {});

struct GpuInfo {
  bool available = false;
  std::string reason{};  ///< Why not.
  std::string name{};
  std::string driver{};
  std::size_t memory_bytes = 0;
};

/// The CUDA device that was current at the first call. That call initialises CUDA, which does not
/// survive a fork.
const GpuInfo& gpu_info();

}  // namespace uniq

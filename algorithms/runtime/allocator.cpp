#include "runtime/allocator.hpp"

#include <sys/mman.h>

#include <cstdlib>

#include "runtime/device.hpp"

namespace uniq::detail {
namespace {

constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;

class DefaultAllocator final : public Allocator {
 public:
  void* allocate(Memory memory, std::size_t bytes) override {
    return memory == Memory::host ? host_allocate(bytes) : device_allocate(bytes);
  }

  void deallocate(Memory memory, void* data, std::size_t /*bytes*/) noexcept override {
    if (memory == Memory::host) {
      std::free(data);
    } else {
      device_free(data);
    }
  }
};

}  // namespace

Allocator& default_allocator() {
  // Its destructor is trivial, so it still serves a static workspace that is destroyed at exit.
  static constinit DefaultAllocator allocator;
  return allocator;
}

void* host_allocate(std::size_t bytes) {
  if (bytes < huge_page_bytes) return std::malloc(bytes);
  void* data = nullptr;
  if (posix_memalign(&data, huge_page_bytes, bytes) != 0) return nullptr;
#ifdef MADV_HUGEPAGE
  // Many systems give huge pages only on request. A refusal only costs speed.
  madvise(data, bytes, MADV_HUGEPAGE);
#endif
  return data;
}

}  // namespace uniq::detail

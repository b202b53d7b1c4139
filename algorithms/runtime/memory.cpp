#include "uniq/memory.hpp"

#include <cstring>
#include <string>

#include "runtime/allocator.hpp"
#include "runtime/device.hpp"
#include "uniq/detail/device.hpp"
#include "uniq/detail/names.hpp"
#include "uniq/errors.hpp"

namespace uniq {

void detail::Deallocate::operator()(std::byte* data) const noexcept {
  allocator->deallocate(memory, data, bytes);
}

Allocation::Allocation(Memory memory, std::size_t bytes)
    : Allocation(detail::default_allocator(), memory, bytes) {}

Allocation::Allocation(detail::Allocator& allocator, Memory memory, std::size_t bytes)
    : data_(bytes == 0 ? nullptr : static_cast<std::byte*>(allocator.allocate(memory, bytes)),
            {&allocator, memory, bytes}) {
  if (bytes > 0 && !data_) {
    throw OutOfMemory("cannot allocate " + std::to_string(bytes) + " bytes of " +
                      detail::name_of(memory) + " memory");
  }
}

void copy(void* to, Memory to_memory, const void* from, Memory from_memory, std::size_t bytes,
          Stream stream) {
  if (bytes == 0) return;
  if (to_memory == Memory::host && from_memory == Memory::host) {
    std::memcpy(to, from, bytes);
  } else {
    detail::device_copy(to, to_memory, from, from_memory, bytes, stream);
  }
}

}  // namespace uniq

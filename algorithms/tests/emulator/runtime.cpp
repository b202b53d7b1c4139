// Device memory as host memory, with each pointer's side checked.
#include <sanitizer/asan_interface.h>

#include <cstdlib>
#include <cstring>
#include <map>

#include "core/device_runtime.hpp"
#include "emulator.hpp"
#include "uniq/errors.hpp"

namespace uniq {
namespace {

std::mutex device_mutex;
std::map<const std::byte*, std::size_t> blocks;

}  // namespace

namespace emulator {

Settings& settings() {
  static Settings current;
  return current;
}

std::size_t allocated_bytes() {
  const std::scoped_lock lock(device_mutex);
  std::size_t total = 0;
  for (const auto& block : blocks) total += block.second;
  return total;
}

DeviceAccess::DeviceAccess() : lock_(device_mutex) {
  for (const auto& [data, bytes] : blocks) ASAN_UNPOISON_MEMORY_REGION(data, bytes);
}

DeviceAccess::~DeviceAccess() {
  for (const auto& [data, bytes] : blocks) ASAN_POISON_MEMORY_REGION(data, bytes);
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): it needs the lock.
bool DeviceAccess::holds(const void* data, std::size_t bytes) const {
  const auto* begin = static_cast<const std::byte*>(data);
  auto block = blocks.upper_bound(begin);
  if (block == blocks.begin()) return false;
  --block;
  return begin + bytes <= block->first + block->second;
}

}  // namespace emulator

const GpuInfo& gpu_info() {
  static const GpuInfo info{.available = true, .name = "the host emulator", .driver = "none"};
  return info;
}

void* core::device_allocate(std::size_t bytes) {
  if (emulator::allocated_bytes() + bytes > emulator::settings().memory_bytes) return nullptr;
  const emulator::DeviceAccess access;
  auto* data = static_cast<std::byte*>(std::malloc(bytes));
  if (data == nullptr) return nullptr;
  std::memset(data, 0xcd, bytes);
  blocks[data] = bytes;
  return data;
}

void core::device_free(void* data) {
  const emulator::DeviceAccess access;
  blocks.erase(static_cast<std::byte*>(data));
  std::free(data);
}

void core::device_copy(void* to, Memory to_memory, const void* from, Memory from_memory,
                       std::size_t bytes, Stream /*stream*/) {
  const emulator::DeviceAccess access;
  if (access.holds(to, bytes) != (to_memory == Memory::device) ||
      access.holds(from, bytes) != (from_memory == Memory::device)) {
    throw DeviceError("a copy's range is not on the side that it was said to be");
  }
  std::memcpy(to, from, bytes);
}

// Every launch and copy is complete when it returns.
void core::device_check_clean() {}
void core::device_synchronize(Stream /*stream*/) {}

}  // namespace uniq

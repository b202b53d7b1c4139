// Takes the place of cuda/device/platform.hpp, which describes each of these.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>

#include "uniq/memory.hpp"

#define UNIQ_DEVICE

namespace uniq::emulator {

inline constexpr unsigned warp_size = 32;

void run_grid(unsigned blocks, std::size_t shared_bytes, const std::function<void(void*)>& body);

/// Lets any other thread go first.
void yield();

/// Waits for the warp, and returns the value that each of its lanes gave.
const std::array<std::uint64_t, warp_size>& exchange(std::uint64_t value);

template <class T>
std::atomic_ref<T> atomic_after_yield(T* at) {
  yield();
  return std::atomic_ref<T>(*at);
}

}  // namespace uniq::emulator

namespace uniq::gpu {

/// Two warps are enough for a barrier to matter.
inline constexpr unsigned block_threads = 64;

/// The CUB stand-in returns the contract that was broken, or null.
void check(const char* broken_contract, const char* what);

inline Stream native(Stream stream) { return stream; }

unsigned thread_index();
unsigned block_index();
unsigned block_count();
void barrier();
inline unsigned popcount(unsigned bits) { return static_cast<unsigned>(std::popcount(bits)); }

unsigned ballot(bool vote);
unsigned match(std::uint64_t value);

template <class T>
T atomic_load(T* at) {
  return emulator::atomic_after_yield(at).load(std::memory_order_relaxed);
}
template <class T>
T atomic_cas(T* at, T expected, T desired) {
  emulator::atomic_after_yield(at).compare_exchange_strong(expected, desired,
                                                           std::memory_order_relaxed);
  return expected;
}
inline unsigned atomic_add(unsigned* at, unsigned value) {
  return emulator::atomic_after_yield(at).fetch_add(value, std::memory_order_relaxed);
}
inline void atomic_or(unsigned* at, unsigned value) {
  emulator::atomic_after_yield(at).fetch_or(value, std::memory_order_relaxed);
}
inline void atomic_min(unsigned* at, unsigned value) {
  const auto shared = emulator::atomic_after_yield(at);
  unsigned seen = shared.load(std::memory_order_relaxed);
  while (value < seen && !shared.compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
  }
}

template <class Shared, class Body>
void launch(Stream /*stream*/, unsigned blocks, Body body) {
  emulator::run_grid(blocks, sizeof(Shared),
                     [&](void* shared) { body(*static_cast<Shared*>(shared)); });
}

}  // namespace uniq::gpu

// The few CUDA intrinsics that our kernels use. The tests build the same kernels for the host, with
// tests/emulator/platform.hpp in this file's place.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/cuda_check.hpp"

#define UNIQ_DEVICE __device__

namespace uniq::gpu {

inline constexpr unsigned block_threads = 256;

__device__ inline unsigned thread_index() { return threadIdx.x; }
__device__ inline unsigned block_index() { return blockIdx.x; }
__device__ inline unsigned block_count() { return gridDim.x; }
__device__ inline void barrier() { __syncthreads(); }
__device__ inline unsigned popcount(unsigned bits) { return __popc(bits); }
/// Returns 64 for zero.
__device__ inline unsigned leading_zeros(std::uint64_t bits) { return __clzll(bits); }

// All 32 lanes of a warp must make these two calls together.
__device__ inline unsigned ballot(bool vote) { return __ballot_sync(~0U, vote); }
template <class T>
__device__ unsigned match(T value) {
  return __match_any_sync(~0U, value);
}

// Relaxed atomics on shared or global memory, for unsigned and unsigned long long.
template <class T>
__device__ T atomic_load(T* at) {
  return *static_cast<volatile T*>(at);
}
template <class T>
__device__ T atomic_cas(T* at, T expected, T desired) {
  return atomicCAS(at, expected, desired);
}
__device__ inline unsigned atomic_add(unsigned* at, unsigned value) { return atomicAdd(at, value); }
__device__ inline void atomic_min(unsigned* at, unsigned value) { atomicMin(at, value); }
template <class T>
__device__ void atomic_max(T* at, T value) {
  atomicMax(at, value);
}
__device__ inline void atomic_or(unsigned* at, unsigned value) { atomicOr(at, value); }

template <class Shared, class Body>
__global__ void __launch_bounds__(block_threads) kernel(Body body) {
  __shared__ Shared shared;
  body(shared);
}

/// Runs `body(Shared&)` on every thread of `blocks` blocks. Shared memory starts uninitialised.
template <class Shared, class Body>
void launch(Stream stream, unsigned blocks, Body body) {
  kernel<Shared><<<blocks, block_threads, 0, native(stream)>>>(body);
  check(cudaGetLastError(), "launching a kernel");
}

}  // namespace uniq::gpu

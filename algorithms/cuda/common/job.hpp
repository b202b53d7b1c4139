// A call as a CUDA backend sees it, and the loops that its kernels share.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <string>

#include "core/codec.hpp"
#include "core/device_runtime.hpp"
#include "core/outputs.hpp"
#include "core/pool.hpp"
#include "platform.hpp"
#include "uniq/backend.hpp"
#include "uniq/errors.hpp"

namespace uniq::gpu {

/// A position, id or count. See `limits`.
using Pos = unsigned;
inline constexpr Pos no_position = ~Pos{0};
inline constexpr unsigned warp_threads = 32;

/// CUB's run-length encode takes an int, and narrows a larger count in silence.
inline Support limits(const Request& request) {
  constexpr std::size_t most = std::numeric_limits<int>::max();
  if (request.size <= most) return {};
  return {"the CUDA backends take at most " + std::to_string(most) + " elements"};
}

/// Scratch memory and work on the call's stream. A block may go back to the pool while a kernel
/// still uses it: whatever borrows it next comes later on the same stream.
struct Queue {
  core::Pool& pool;
  Stream stream;

  template <class T>
  core::Scratch<T> array(std::size_t size) const {
    return {pool, size, Memory::device};
  }

  /// Waits for the stream.
  template <class T>
  T read(const T* at) const {
    T value{};
    copy(&value, Memory::host, at, Memory::device, sizeof value, stream);
    return value;
  }

  unsigned blocks_for(std::size_t size) const {
    const std::size_t blocks = (size + block_threads - 1) / block_threads;
    return static_cast<unsigned>(std::min(blocks, pool.tuning.gpu_max_blocks));
  }
};

/// Kernels capture it by value.
template <class Key>
struct Input {
  const Key* bits;
  Pos size;
  core::Codec<Key> codec;

  UNIQ_DEVICE Key key(std::size_t i) const { return codec.encode(bits[i]); }
};

template <class Key>
struct Job {
  const Call& call;
  const Options& options;
  Queue queue;
  Input<Key> input;
  core::IndexArray inverse;
};

UNIQ_DEVICE inline std::size_t grid_index() {
  return std::size_t{block_index()} * block_threads + thread_index();
}
UNIQ_DEVICE inline std::size_t grid_threads() { return std::size_t{block_count()} * block_threads; }

struct NoSharedMemory {
  char unused;
};

template <class Body>
struct ForEach {
  std::size_t size;
  Body body;

  UNIQ_DEVICE void operator()(NoSharedMemory& /*shared*/) const {
    for (std::size_t i = grid_index(); i < size; i += grid_threads()) body(i);
  }
};

/// Queues `body(i)` for each i below `size`.
template <class Body>
void for_each(const Queue& queue, std::size_t size, Body body) {
  if (size == 0) return;
  launch<NoSharedMemory>(queue.stream, queue.blocks_for(size), ForEach<Body>{size, body});
}

template <class T>
void fill(const Queue& queue, const core::Scratch<T>& array, T value) {
  T* data = array.data();
  for_each(queue, array.size(), [=] UNIQ_DEVICE(std::size_t i) { data[i] = value; });
}

/// Loading first keeps the threads of a hot key from queueing at one address.
UNIQ_DEVICE inline void lower_to(Pos* least, Pos position) {
  if (position < atomic_load(least)) atomic_min(least, position);
}

/// The kernel of a CUDA backend that is written as `std::size_t Algorithm<Key>::run(Job<Key>)`.
template <template <class Key> class Algorithm>
std::size_t cuda_kernel(const Call& call) {
  core::device_check_clean();
  try {
    const std::size_t groups = core::with_key_type(call.input.dtype, [&]<class Key>() {
      const InputView& input = call.input;
      return Algorithm<Key>::run(
          {call,
           call.options,
           {core::Pool::of(call.workspace), call.stream},
           {static_cast<const Key*>(input.data), static_cast<Pos>(input.size),
            core::Codec<Key>(input.dtype, call.options.nan)},
           core::claim_indices(call, Output::inverse, input.size)});
    });
    core::device_synchronize(call.stream);
    return groups;
  } catch (const DeviceError&) {
    throw;
  } catch (...) {
    // Queued kernels must not outlive the call: the workspace may serve another stream next.
    core::device_synchronize(call.stream);
    throw;
  }
}

}  // namespace uniq::gpu

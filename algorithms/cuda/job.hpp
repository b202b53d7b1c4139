// A call as a CUDA backend sees it, and the loops that its kernels share.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "call/codec.hpp"
#include "call/outputs.hpp"
#include "call/pos32.hpp"
#include "platform.hpp"
#include "runtime/call_state.hpp"
#include "runtime/device.hpp"
#include "runtime/scratch.hpp"
#include "uniq/backend.hpp"
#include "uniq/detail/device.hpp"

namespace uniq::gpu {

using Pos = detail::Pos32;
inline constexpr Pos no_position = ~Pos{0};
inline constexpr unsigned warp_threads = 32;

/// Scratch memory and work on the call's stream. A block may go back to the pool while a kernel
/// still uses it: whatever borrows it next comes later on the same stream.
struct Queue {
  detail::CallState& state;
  Stream stream;

  static Queue of(const Call& call) { return {detail::CallState::of(call.workspace), call.stream}; }

  const Thresholds& thresholds() const { return state.tuning.gpu; }

  template <class T>
  detail::Scratch<T> array(std::size_t size) const {
    return {state.pool, size, Memory::device};
  }

  /// Waits for the stream, and copies one value to the host.
  template <class T>
  T read(const T* at) const {
    T value{};
    copy(&value, Memory::host, at, Memory::device, sizeof value, stream);
    return value;
  }

  unsigned blocks_for(std::size_t size) const {
    const std::size_t blocks = (size + block_threads - 1) / block_threads;
    return static_cast<unsigned>(std::min(blocks, thresholds().max_blocks));
  }
};

/// The input on the device. Kernels capture it by value.
template <class Key>
struct Input {
  const Key* bits;
  Pos size;
  detail::Codec<Key> codec;

  UNIQ_DEVICE Key key(std::size_t i) const { return codec.encode(bits[i]); }
};

template <class Key>
struct Job {
  const Call& call;
  const Options& options;
  Queue queue;
  Input<Key> input;
  detail::IndexArray inverse;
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

/// Queues `body(i)` for each i below `size`. In a header the body must be a named functor and not a
/// lambda, since several files may instantiate it. sort/sort_pipeline.hpp explains how nvcc's
/// lambdas fail then.
template <class Body>
void for_each(const Queue& queue, std::size_t size, Body body) {
  if (size == 0) return;
  launch<NoSharedMemory>(queue.stream, queue.blocks_for(size), ForEach<Body>{size, body});
}

template <class T>
struct Fill {
  T* data;
  T value;

  UNIQ_DEVICE void operator()(std::size_t i) const { data[i] = value; }
};

template <class T>
void fill(const Queue& queue, const detail::Scratch<T>& array, T value) {
  for_each(queue, array.size(), Fill<T>{array.data(), value});
}

enum class Space : std::uint8_t { global, shared };

/// Loads a value to see whether an atomic is needed at all. In global memory that keeps the threads
/// of a hot key from queueing at one address. In shared memory it returns `unknown` without a load:
/// the atomic is cheap there, and compute-sanitizer's racecheck would report the load as a race.
template <Space Where, class T>
UNIQ_DEVICE T peek(T* at, T unknown) {
  return Where == Space::global ? atomic_load(at) : unknown;
}

template <Space Where = Space::global>
UNIQ_DEVICE void lower_to(Pos* least, Pos position) {
  if (position < peek<Where>(least, no_position)) atomic_min(least, position);
}

/// Only for global memory.
template <class T>
UNIQ_DEVICE void raise_to(T* most, T value) {
  if (value > atomic_load(most)) atomic_max(most, value);
}

/// The kernel of a CUDA backend that is written as `std::size_t Algorithm<Key>::run(Job<Key>)`.
template <template <class Key> class Algorithm>
std::size_t cuda_kernel(const Call& call) {
  return detail::run_to_end(call, [&] {
    return detail::with_key_type(call.input.dtype, [&]<class Key>() {
      const InputView& input = call.input;
      return Algorithm<Key>::run(
          {call,
           call.options,
           Queue::of(call),
           {static_cast<const Key*>(input.data), static_cast<Pos>(input.size),
            detail::Codec<Key>(input.dtype, call.options.nan)},
           detail::claim_indices(call, Output::inverse, input.size)});
    });
  });
}

}  // namespace uniq::gpu

/// For the explicit instantiations of a template on the key type.
#define UNIQ_FOR_EACH_KEY(instantiate)                                            \
  instantiate(std::uint8_t) instantiate(std::uint16_t) instantiate(std::uint32_t) \
      instantiate(std::uint64_t)

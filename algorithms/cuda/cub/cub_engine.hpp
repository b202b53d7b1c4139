// The steps of sort/sort_pipeline.hpp on CUB and our own kernels.
#pragma once

#include <optional>

#include "cuda/cub/primitives.hpp"
#include "cuda/job.hpp"
#include "sort/sort_pipeline.hpp"

namespace uniq::gpu {

struct CubEngine {
  Queue queue;
  /// The length of the outputs. Without it, the number of groups is read from the device.
  std::optional<std::size_t> room{};

  template <class T>
  detail::Scratch<T> array(std::size_t size) const {
    return queue.array<T>(size);
  }

  template <class Body>
  void for_each(std::size_t size, Body body) const {
    gpu::for_each(queue, size, body);
  }

  template <class Key>
  void sort(detail::Scratch<Key>& keys, detail::Scratch<Pos>& positions) const {
    radix_sort(queue, keys, positions, 8 * sizeof(Key));
  }

  void exclusive_sum(Pos* data, std::size_t size) const {
    gpu::exclusive_sum(queue, data, data, size);
  }

  std::size_t room_for(const Pos* groups) const { return room ? *room : queue.read(groups); }
};

}  // namespace uniq::gpu

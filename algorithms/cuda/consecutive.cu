// `consecutive` order for every CUDA backend: mark where runs start, CUB's scan, and scatter. CUB's
// run-length encode would give neither the inverse nor the rules for zeros and NaNs.
#include "cuda/cub/cub_engine.hpp"
#include "cuda/entry_points.hpp"

std::size_t uniq::gpu::consecutive_kernel(const Call& call) {
  const CubEngine engine{Queue::of(call)};
  return detail::run_to_end(call, [&] {
    return detail::with_key_type(call.input.dtype, [&]<class Key>() {
      return detail::sort_pipeline<Key>(engine, call, nullptr);
    });
  });
}

// `consecutive` order for every CUDA backend: mark where runs start, CUB's scan, and scatter. CUB's
// run-length encode would give neither the inverse nor the rules for zeros and NaNs.
#include "core/layers.hpp"
#include "cuda/common/cub_engine.hpp"

std::size_t uniq::core::device_consecutive(const Call& call) {
  const gpu::CubEngine engine{{Pool::of(call.workspace), call.stream}};
  return run_to_end(call, [&] {
    return with_key_type(call.input.dtype,
                         [&]<class Key>() { return sort_pipeline<Key>(engine, call, nullptr); });
  });
}

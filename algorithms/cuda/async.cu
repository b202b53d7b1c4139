// uniq::unique_async: core/sort_pipeline.hpp on CUB, at the keys' full width and with outputs of
// length n, so that nothing is read back from the device.
#include "cuda/common/cub_engine.hpp"

namespace uniq::gpu {
namespace {

void write_no_groups(const Queue& queue, std::int64_t* group_count) {
  for_each(queue, 1, [=] UNIQ_DEVICE(std::size_t /*i*/) { *group_count = 0; });
}

}  // namespace
}  // namespace uniq::gpu

void uniq::core::device_queue_unique(const Call& call) {
  device_check_clean();
  const gpu::CubEngine engine{{Pool::of(call.workspace), call.stream}, call.input.size};
  if (call.input.size == 0) {
    gpu::write_no_groups(engine.queue, call.outputs.group_count);
    return;
  }
  const Pool::Hold hold(engine.queue.pool, /*may_allocate=*/!device_is_capturing(call.stream));
  with_key_type(call.input.dtype,
                [&]<class Key>() { sort_pipeline<Key>(engine, call, call.outputs.group_count); });
}

// The body of uniq::unique_async: sort/sort_pipeline.hpp on CUB. It sorts the keys at their full
// width and gives the outputs length n, so that nothing has to be read back from the device.
#include "cuda/cub/cub_engine.hpp"
#include "cuda/entry_points.hpp"

namespace uniq::gpu {
namespace {

void write_no_groups(const Queue& queue, std::int64_t* group_count) {
  for_each(queue, 1, [=] UNIQ_DEVICE(std::size_t /*i*/) { *group_count = 0; });
}

}  // namespace

void queue_unique(const Call& call) {
  detail::device_check_clean();
  const CubEngine engine{Queue::of(call), call.input.size};
  if (call.input.size == 0) {
    write_no_groups(engine.queue, call.outputs.group_count);
    return;
  }
  const detail::Pool::NoReuse no_reuse(engine.queue.state.pool,
                                       /*may_allocate=*/!detail::device_is_capturing(call.stream));
  detail::with_key_type(call.input.dtype, [&]<class Key>() {
    detail::sort_pipeline<Key>(engine, call, call.outputs.group_count);
  });
}

}  // namespace uniq::gpu

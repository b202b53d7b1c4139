// uniq::unique_async: core/sort_pipeline.hpp on CUB, at the keys' full width and with outputs of
// length n, so that nothing is read back from the device.
#include "core/sort_pipeline.hpp"
#include "cuda/common/job.hpp"
#include "cuda/common/primitives.hpp"

namespace uniq::gpu {
namespace {

struct AsyncEngine {
  Queue queue;
  std::size_t elements;

  template <class T>
  core::Scratch<T> array(std::size_t size) const {
    return queue.array<T>(size);
  }

  template <class Body>
  void for_each(std::size_t size, Body body) const {
    gpu::for_each(queue, size, body);
  }

  template <class Key>
  void sort(core::Scratch<Key>& keys, core::Scratch<Pos>& positions) const {
    radix_sort(queue, keys, positions, 8 * sizeof(Key));
  }

  void exclusive_sum(Pos* data, std::size_t size) const {
    gpu::exclusive_sum(queue, data, data, size);
  }

  std::size_t room_for(const Pos* /*groups*/) const { return elements; }
};

void write_no_groups(const Queue& queue, std::int64_t* group_count) {
  for_each(queue, 1, [=] UNIQ_DEVICE(std::size_t /*i*/) { *group_count = 0; });
}

}  // namespace
}  // namespace uniq::gpu

void uniq::core::device_queue_unique(const Call& call) {
  device_check_clean();
  const gpu::AsyncEngine engine{{Pool::of(call.workspace), call.stream}, call.input.size};
  if (call.input.size == 0) {
    gpu::write_no_groups(engine.queue, call.outputs.group_count);
    return;
  }
  const Pool::Hold hold(engine.queue.pool, /*may_allocate=*/!device_is_capturing(call.stream));
  with_key_type(call.input.dtype,
                [&]<class Key>() { sort_pipeline<Key>(engine, call, call.outputs.group_count); });
}

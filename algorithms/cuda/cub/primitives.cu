#include "cuda/cub/primitives.hpp"

#include <type_traits>
#include <utility>

#include "cub.hpp"

namespace uniq::gpu {
namespace {

/// Calls CUB twice: once to ask how much temporary storage it needs, and once to run. CUB does not
/// check the storage's size, so both go through one lambda, which keeps their arguments equal. CUB
/// takes a null pointer for the question, so the storage is never empty.
template <class CubCall>
void run_cub(const Queue& queue, const char* what, CubCall call) {
  std::size_t bytes = 0;
  check(call(nullptr, bytes), what);
  const auto storage = queue.array<std::byte>(std::max<std::size_t>(bytes, 1));
  check(call(storage.data(), bytes), what);
}

}  // namespace

template <class Key>
void radix_sort(const Queue& queue, detail::Scratch<Key>& keys, detail::Scratch<Pos>& payload,
                int bits) {
  if (bits == 0) return;
  auto other_keys = queue.array<Key>(keys.size());
  auto other_payload = queue.array<Pos>(payload.size());
  cub::DoubleBuffer<Key> key_buffer(keys.data(), other_keys.data());
  cub::DoubleBuffer<Pos> payload_buffer(payload.data(), other_payload.data());
  const auto size = static_cast<int>(keys.size());
  run_cub(queue, "CUB's radix sort", [&](void* storage, std::size_t& bytes) {
    if (payload.size() == 0) {
      return cub::DeviceRadixSort::SortKeys(storage, bytes, key_buffer, size, 0, bits,
                                            native(queue.stream));
    }
    return cub::DeviceRadixSort::SortPairs(storage, bytes, key_buffer, payload_buffer, size, 0,
                                           bits, native(queue.stream));
  });
  if (key_buffer.Current() != keys.data()) keys = std::move(other_keys);
  if (payload_buffer.Current() != payload.data()) payload = std::move(other_payload);
}

template <class Key>
Pos encode_runs(const Queue& queue, const detail::Scratch<Key>& keys, Key* run_keys, Pos* lengths) {
  const auto runs = queue.array<Pos>(1);
  run_cub(queue, "CUB's run-length encode", [&](void* storage, std::size_t& bytes) {
    return cub::DeviceRunLengthEncode::Encode(storage, bytes, keys.data(), run_keys, lengths,
                                              runs.data(), static_cast<int>(keys.size()),
                                              native(queue.stream));
  });
  return queue.read(runs.data());
}

void exclusive_sum(const Queue& queue, const Pos* in, Pos* out, std::size_t size) {
  run_cub(queue, "CUB's scan", [&](void* storage, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(storage, bytes, in, out, static_cast<Pos>(size),
                                         native(queue.stream));
  });
}

#define UNIQ_PRIMITIVES(Key)                                                                   \
  template void radix_sort(const Queue&, detail::Scratch<Key>&, detail::Scratch<Pos>&, int);   \
  template Pos encode_runs(const Queue&, const detail::Scratch<Key>&, std::add_pointer_t<Key>, \
                           Pos*);
UNIQ_FOR_EACH_KEY(UNIQ_PRIMITIVES)

}  // namespace uniq::gpu

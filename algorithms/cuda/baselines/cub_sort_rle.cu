// PyTorch's pipeline on CUB: radix sort, run-length encode, scan and scatter. It sorts our unsigned
// keys and never floats, because CUB orders and compares zeros and NaNs in its own ways. A probe
// first finds the bits in which the keys differ, and only those are sorted. Positions travel as a
// 32-bit payload, and only if an output needs them.
//
// It makes one pass over the keys for each byte of their range, and takes up to 32 bytes of scratch
// memory per element. It should win when most keys are distinct, and lose to gpu_hash when few are.
#include "cuda/baselines/cub_sort_rle.hpp"

#include "cuda/cub/primitives.hpp"
#include "cuda/emit.hpp"

namespace uniq::gpu {
namespace {

template <class Key>
void load_offsets(const Queue& queue, Input<Key> input, KeyRange<Key> range, Key* offsets,
                  Pos* positions) {
  for_each(queue, input.size, [=] UNIQ_DEVICE(std::size_t i) {
    offsets[i] = range.offset(input.key(i));
    if (positions != nullptr) positions[i] = static_cast<Pos>(i);
  });
}

template <class Key>
void offsets_to_keys(const Queue& queue, KeyRange<Key> range, Key* runs, Pos count) {
  if (range.low == 0 && range.shift == 0) return;
  for_each(queue, count, [=] UNIQ_DEVICE(std::size_t run) { runs[run] = range.key_at(runs[run]); });
}

/// The sort is stable, so a run starts with its least position.
detail::Scratch<Pos> first_positions(const Queue& queue, const Pos* lengths, Pos runs,
                                     const Pos* positions) {
  auto result = queue.array<Pos>(runs);
  Pos* first = result.data();
  exclusive_sum(queue, lengths, first, runs);
  for_each(queue, runs, [=] UNIQ_DEVICE(std::size_t run) { first[run] = positions[first[run]]; });
  return result;
}

/// An element's run is the number of runs that end before it.
template <class Key>
void scatter_inverse(const Job<Key>& job, const Key* keys, const Pos* positions, Ranks ranks) {
  const Pos size = job.input.size;
  const detail::IndexArray inverse = job.inverse;
  const auto scratch = job.queue.template array<Pos>(size);
  Pos* run_of = scratch.data();
  for_each(job.queue, size, [=] UNIQ_DEVICE(std::size_t i) {
    run_of[i] = i + 1 < size && keys[i] != keys[i + 1] ? 1 : 0;
  });
  exclusive_sum(job.queue, run_of, run_of, size);
  for_each(job.queue, size,
           [=] UNIQ_DEVICE(std::size_t i) { inverse.set(positions[i], ranks(run_of[i])); });
}

template <class Key>
struct CubSortRle {
  static std::size_t run(const Job<Key>& job) {
    // One-byte keys are sorted in one pass, so a probe cannot save any.
    const bool probed = sizeof(Key) > 1 && job.input.size > job.queue.thresholds().unprobed_size;
    return sort_route(job, probed ? probe(job).range : KeyRange<Key>{});
  }
};

}  // namespace

template <class Key>
std::size_t sort_route(const Job<Key>& job, KeyRange<Key> range) {
  const Queue& queue = job.queue;
  const Pos size = job.input.size;
  const bool needs_first = job.options.first_index || job.options.order == Order::first;

  auto offsets = queue.array<Key>(size);
  auto positions = queue.array<Pos>(needs_first || job.options.inverse ? size : 0);
  load_offsets(queue, job.input, range, offsets.data(), positions.data());
  radix_sort(queue, offsets, positions, range.bits());

  const auto keys = queue.array<Key>(detail::max_distinct<Key>(size));
  const auto lengths = queue.array<Pos>(keys.size());
  const Pos runs = encode_runs(queue, offsets, keys.data(), lengths.data());
  offsets_to_keys(queue, range, keys.data(), runs);
  detail::Scratch<Pos> first;
  if (needs_first) first = first_positions(queue, lengths.data(), runs, positions.data());

  return emit<Key>(
      job, {runs, /*sorted=*/true, range, keys.data(), lengths.data(), first.data()},
      [&](Ranks ranks) { scatter_inverse(job, offsets.data(), positions.data(), ranks); });
}

#define UNIQ_SORT_ROUTE(Key) template std::size_t sort_route(const Job<Key>&, KeyRange<Key>);
UNIQ_FOR_EACH_KEY(UNIQ_SORT_ROUTE)

}  // namespace uniq::gpu

namespace uniq::definitions {

extern const detail::Definition cub_sort_rle{
    .name = "cub_sort_rle",
    .description = "PyTorch's pipeline: CUB radix sort, run-length encode, scan and scatter",
    .device = Device::cuda,
    .kernel = gpu::cuda_kernel<gpu::CubSortRle>,
    .limits = detail::pos32_limits,
    .origin = Origin::baseline,
};

}  // namespace uniq::definitions

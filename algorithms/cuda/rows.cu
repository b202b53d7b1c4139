// Rows on the device. Up to 8 bytes are packed into one integer that sorts as the row does. A wider
// row is ranked in rounds: each key is its rank so far, followed by its next 4 bytes. No hash is
// involved, so nothing needs comparing afterwards.
#include "core/grouping.hpp"
#include "core/layers.hpp"
#include "core/slices.hpp"
#include "cuda/common/job.hpp"

namespace uniq::gpu {
namespace {

constexpr std::size_t round_bytes = 4;

template <class Key>
struct DeviceRows {
  const Key* bits;
  core::Slices slices;
  core::Codec<Key> codec;

  /// Bytes [begin, end) of the row's keys, the highest first. Both lie between columns, or in the
  /// middle of an 8-byte one.
  UNIQ_DEVICE std::uint64_t digits(std::size_t row, std::size_t begin, std::size_t end) const {
    constexpr std::size_t step = sizeof(Key) < round_bytes ? sizeof(Key) : round_bytes;
    std::uint64_t result = 0;
    for (std::size_t at = begin; at < end; at += step) {
      const std::uint64_t key = codec.encode(bits[slices.index(row, at / sizeof(Key))]);
      const std::size_t below = sizeof(Key) - step - at % sizeof(Key);
      result = (result << (8 * step)) | static_cast<std::uint32_t>(key >> (8 * below));
    }
    return result;
  }

  UNIQ_DEVICE bool has_nan(std::size_t row) const {
    bool found = false;
    for (std::size_t column = 0; column < slices.columns(); ++column) {
      found |= codec.is_nan(bits[slices.index(row, column)]);
    }
    return found;
  }
};

template <class Word, class Key>
void rank_rows(const Backend& backend, const Queue& queue, DeviceRows<Key> rows,
               core::Grouping& groups) {
  const Options& options = groups.call.options;
  const std::size_t bytes = rows.slices.columns() * sizeof(Key);
  // A last round keeps the rows with a NaN apart, by their positions.
  const std::size_t total = bytes + (rows.codec.splits_nans(options.nan) ? round_bytes : 0);
  const auto scratch = queue.array<Word>(groups.elements);
  Word* words = scratch.data();
  std::size_t begin = 0;
  do {
    const std::size_t end = std::min(bytes, begin + (begin == 0 ? sizeof(Word) : round_bytes));
    const core::IndexArray ranks = begin == 0 ? core::IndexArray() : groups.inverse;
    for_each(queue, groups.elements, [=] UNIQ_DEVICE(std::size_t i) {
      std::uint64_t word = ranks ? std::uint64_t{ranks.get(i)} << 32 : 0;
      if (begin < end) {
        word |= rows.digits(i, begin, end);
      } else if (rows.has_nan(i)) {
        word |= i;
      }
      words[i] = static_cast<Word>(word);
    });
    begin = begin < end ? end : total;
    groups.find(backend, words, options.order, /*needs_inverse=*/begin < total);
  } while (begin < total && groups.size < groups.elements);
}

template <class Key>
void gather_rows(const Queue& queue, DeviceRows<Key> rows, const core::Grouping& groups) {
  const Call& call = groups.call;
  const core::IndexArray counts = groups.counts;
  const core::IndexArray first = groups.first;
  const core::IndexArray counts_out = core::claim_indices(call, Output::counts, groups.size);
  const core::IndexArray first_out = core::claim_indices(call, Output::first_index, groups.size);
  for_each(queue, counts_out || first_out ? groups.size : 0, [=] UNIQ_DEVICE(std::size_t group) {
    if (counts_out) counts_out.set(group, counts.get(group));
    if (first_out) first_out.set(group, first.get(group));
  });

  core::Slices shape = rows.slices;
  if (!call.options.padded) shape.count = groups.size;
  const std::size_t columns = shape.columns();
  auto* values = static_cast<Key*>(core::claim_output(call, Output::values, shape.count * columns));
  for_each(queue, groups.size * columns, [=] UNIQ_DEVICE(std::size_t at) {
    const std::size_t group = at / columns;
    const std::size_t column = at % columns;
    values[shape.index(group, column)] = rows.bits[rows.slices.index(first.get(group), column)];
  });
}

template <class Key>
std::size_t run_rows(const Backend& backend, const Call& call) {
  const Queue queue{core::Pool::of(call.workspace), call.stream};
  const DeviceRows<Key> rows{static_cast<const Key*>(call.input.data), core::slices_of(call),
                             core::Codec<Key>(call.input.dtype, call.options.nan)};
  core::Grouping groups(call);
  if (rows.slices.columns() * sizeof(Key) <= 4 && !rows.codec.splits_nans(call.options.nan)) {
    rank_rows<std::uint32_t>(backend, queue, rows, groups);
  } else {
    rank_rows<std::uint64_t>(backend, queue, rows, groups);
  }
  gather_rows(queue, rows, groups);
  return groups.size;
}

}  // namespace
}  // namespace uniq::gpu

std::size_t uniq::core::answer_device_rows(const Backend& backend, const Call& call) {
  return run_to_end(call, [&] {
    return with_key_type(call.input.dtype,
                         [&]<class Key>() { return gpu::run_rows<Key>(backend, call); });
  });
}

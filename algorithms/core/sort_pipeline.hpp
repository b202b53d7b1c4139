// MindSpore's pipeline: stable sort by key, adjacent difference, scan, scatter. Every step covers
// all n elements, so none needs the number of groups on the host. thrust_sort, thrust_tbb and
// unique_async run it, and so does `consecutive` order, without the sort. An engine has:
//
//   array<T>(size)            scratch memory
//   for_each(size, body)
//   sort(keys, positions)     stable; `positions` may be empty
//   exclusive_sum(data, size) in place
//   room_for(groups)          the length of the per-group outputs, given where k lies
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/codec.hpp"
#include "core/outputs.hpp"
#include "core/pool.hpp"
#include "core/pos32.hpp"

namespace uniq::core {

/// Runs of equal keys in the sorted order.
struct Runs {
  Scratch<Pos32> before;  ///< How many start before each element, and at [n] how many there are.
  Scratch<Pos32> starts;  ///< Where each starts, and then n.
};

template <class Key, class Engine>
Runs find_runs(const Engine& engine, const Key* keys, std::size_t size, bool split_nans,
               bool sorted) {
  const std::size_t most = sorted && !split_nans ? most_distinct<Key>(size) : size;
  Runs runs{engine.template array<Pos32>(size + 1), engine.template array<Pos32>(most + 1)};
  Pos32* before = runs.before.data();
  Pos32* starts = runs.starts.data();
  engine.for_each(size + 1, [=] UNIQ_HOST_DEVICE(std::size_t i) {
    const bool starts_run = i < size && (i == 0 || keys[i] != keys[i - 1] ||
                                         (split_nans && keys[i] == Codec<Key>::nan_key));
    before[i] = starts_run ? 1 : 0;
  });
  engine.exclusive_sum(before, size + 1);
  engine.for_each(size + 1, [=] UNIQ_HOST_DEVICE(std::size_t i) {
    if (i == size || before[i + 1] != before[i]) starts[before[i]] = static_cast<Pos32>(i);
  });
  return runs;
}

/// For each position in the input, the number of groups that first occur before it.
template <class Engine>
Scratch<Pos32> count_earlier_groups(const Engine& engine, const Pos32* before,
                                    const Pos32* positions, std::size_t size) {
  auto result = engine.template array<Pos32>(size);
  Pos32* earlier = result.data();
  engine.for_each(size, [=] UNIQ_HOST_DEVICE(std::size_t i) {
    earlier[positions[i]] = before[i + 1] - before[i];
  });
  engine.exclusive_sum(earlier, size);
  return result;
}

/// Returns `engine.room_for`. `group_count`, unless it is null, receives k.
template <class Key, class Engine>
std::size_t sort_pipeline(const Engine& engine, const Call& call, std::int64_t* group_count) {
  const Options& options = call.options;
  const std::size_t size = call.input.size;
  const auto* bits = static_cast<const Key*>(call.input.data);
  const Codec<Key> codec(call.input.dtype, options.nan);
  const bool by_first = options.order == Order::first;
  const bool sorted = options.order != Order::consecutive;
  // A key that several bit patterns share does not say which of them to report.
  const bool carried =
      sorted && (options.inverse || options.first_index || by_first || codec.shares_keys());

  auto key_array = engine.template array<Key>(size);
  auto position_array = engine.template array<Pos32>(carried ? size : 0);
  Key* unsorted_keys = key_array.data();
  Pos32* unsorted_positions = position_array.data();
  engine.for_each(size, [=] UNIQ_HOST_DEVICE(std::size_t i) {
    unsorted_keys[i] = codec.encode(bits[i]);
    if (carried) unsorted_positions[i] = static_cast<Pos32>(i);
  });
  if (sorted) engine.sort(key_array, position_array);
  const Key* keys = key_array.data();
  const Pos32* positions = position_array.data();

  const Runs runs = find_runs(engine, keys, size, codec.splits_nans(options.nan), sorted);
  const Pos32* before = runs.before.data();
  const Pos32* starts = runs.starts.data();
  const auto ranks =
      by_first ? count_earlier_groups(engine, before, positions, size) : Scratch<Pos32>();
  const Pos32* earlier = ranks.data();

  const std::size_t room = engine.room_for(before + size);
  const GroupOutputs<Key> outputs = claim_group_outputs<Key>(call, room);
  const IndexArray inverse = claim_indices(call, Output::inverse, size);
  engine.for_each(size, [=] UNIQ_HOST_DEVICE(std::size_t i) {
    const Pos32 run = before[i + 1] - 1;
    const Pos32 start = starts[run];
    // The sort is stable, so a run starts with its first occurrence.
    const Pos32 group = by_first ? earlier[positions[start]] : run;
    const std::size_t position = carried ? positions[i] : i;
    if (inverse) inverse.set(position, group);
    if (i != start) return;
    const Key value = codec.shared_index(keys[i]) < 0 ? codec.decode(keys[i]) : bits[position];
    outputs.set(group, value, starts[run + 1] - start, position);
    if (i == 0 && group_count != nullptr) *group_count = before[size];
  });
  return room;
}

}  // namespace uniq::core

// The routes for an input that fits the cache and has many groups. It is copied whole, and then
// sorted for sorted order, or hashed for the other orders. All scratch memory is sized by n, so
// nothing grows.
#include "cpu/cached/cached_route.hpp"

#include <cstdint>
#include <span>
#include <type_traits>

#include "cpu/cached/repeat_finder.hpp"
#include "cpu/cached/sorted_groups.hpp"
#include "runtime/simd.hpp"

namespace uniq::cpu {
namespace {

template <class Key, class Word>
void sort_whole(detail::Job<Key>& job, std::span<Word> keys) {
  job.state.route = "one array, sorted";
  SortedGroups<Word> sorter(job.state);
  const auto groups = sorter.find(keys, job.inverse || job.options.first_index);
  const detail::GroupWriter<Key> out = job.open_groups(groups.size);
  out.set_values(0, groups.size, [keys = groups.keys](std::size_t id) { return keys[id]; });
  detail::store(out.outputs.counts, 0, groups.size,
                [groups](std::size_t id) { return groups.count(id); });
  detail::store(job.inverse, 0, keys.size(), [ids = groups.ids](std::size_t i) { return ids[i]; });
  out.outputs.first_index.with_type([&]<class Index>(Index* first) {
    for (std::size_t i = keys.size(); i-- > 0;) first[groups.ids[i]] = static_cast<Index>(i);
  });
}

template <class Key, class Word>
void hash_whole(detail::Job<Key>& job, std::span<const Word> keys) {
  job.state.route = "one array, hashed";
  RepeatFinder<Word> finder(job.state);
  const auto found = finder.find(keys);
  const std::size_t groups = keys.size() - found.repeats.size();
  const detail::GroupWriter<Key> out = job.open_groups(groups);
  detail::store(out.outputs.counts, 0, groups, [](std::size_t /*id*/) { return 1; });
  if (found.repeats.empty()) {
    out.set_values(0, groups, [keys](std::size_t id) { return keys[id]; });
    detail::store(out.outputs.first_index, 0, groups, std::identity());
    detail::store(job.inverse, 0, groups, std::identity());
    return;
  }

  const detail::Scratch<std::uint32_t> memory(job.pool,
                                              groups + detail::simd::list_padding + keys.size());
  std::uint32_t* const first = memory.data();
  detail::simd::list_fixed_points(found.first_of, first);
  out.set_values(0, groups, [keys, first](std::size_t id) { return keys[first[id]]; });
  detail::store(out.outputs.first_index, 0, groups, [first](std::size_t id) { return first[id]; });
  if (!job.inverse && !out.outputs.counts) return;

  std::uint32_t* const ids = first + groups;
#pragma GCC unroll 8
  for (std::size_t id = 0; id < groups; ++id) ids[first[id]] = static_cast<std::uint32_t>(id);
#pragma GCC unroll 8
  for (const std::uint32_t i : found.repeats) ids[i] = ids[found.first_of[i]];
  detail::store(job.inverse, 0, keys.size(), [ids](std::size_t i) { return ids[i]; });
  out.outputs.counts.with_type([ids, repeats = found.repeats](auto* counts) {
#pragma GCC unroll 8
    for (const std::uint32_t i : repeats) ++counts[ids[i]];
  });
}

}  // namespace

template <class Key>
void cached_route(detail::Job<Key>& job) {
  using Word = detail::WordOf<Key>;
  const detail::Scratch<Word> keys(job.pool, job.size);
  if constexpr (std::is_same_v<Key, Word>) {
    job.load(0, keys);
  } else {
    job.for_each_key(0, job.size,
                     [words = keys.data()](std::size_t i, Key key) { words[i] = key; });
  }
  if (job.options.order == Order::sorted) {
    sort_whole<Key, Word>(job, keys);
  } else {
    hash_whole<Key, Word>(job, keys);
  }
}

template void cached_route(detail::Job<std::uint8_t>&);
template void cached_route(detail::Job<std::uint16_t>&);
template void cached_route(detail::Job<std::uint32_t>&);
template void cached_route(detail::Job<std::uint64_t>&);

}  // namespace uniq::cpu

// The routes for an input that fits the cache and has many groups. It is sorted whole for sorted
// order, and hashed whole for the other orders. All scratch memory is sized by n, so nothing grows.
#include "cpu/cached/cached_route.hpp"

#include <algorithm>
#include <cstdint>
#include <span>
#include <type_traits>

#include "cpu/cached/repeat_finder.hpp"
#include "cpu/cached/sorted_groups.hpp"
#include "runtime/simd.hpp"

namespace uniq::cpu {
namespace {

/// Copying the stretches between repeats pays off if they are at least this long on average.
constexpr std::size_t stretch_keys = 128;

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

/// Writes the outputs for keys that `RepeatFinder` has gone through. `key_at(i)` is the key at i.
template <class Key, class KeyAt>
struct FirstOrderWriter {
  /// For when repeats are rare. The keys between two repeats are all new, and are copied whole.
  void write_stretches() const {
    std::size_t begin = 0;
    for (std::size_t earlier = 0; earlier <= found.repeats.size(); ++earlier) {
      const bool last = earlier == found.repeats.size();
      const std::size_t end = last ? job.size : found.repeats[earlier];
      const std::size_t id = begin - earlier;
      out.set_values(id, end - begin,
                     [key_at = key_at, begin](std::size_t i) { return key_at(begin + i); });
      detail::store(out.outputs.first_index, id, end - begin,
                    [=](std::size_t i) { return begin + i; });
      detail::store(job.inverse, begin, end - begin, [=](std::size_t i) { return id + i; });
      begin = end + 1;
    }
    for (const std::uint32_t i : found.repeats) {
      const std::size_t first = found.first_of[i];
      const std::size_t id =
          first - (std::ranges::lower_bound(found.repeats, first) - found.repeats.begin());
      if (job.inverse) job.inverse.set(i, id);
      if (out.outputs.counts) out.outputs.counts.set(id, out.outputs.counts.get(id) + 1);
    }
  }

  void write_groups(std::size_t groups) const {
    const detail::Scratch<std::uint32_t> memory(job.pool,
                                                groups + detail::simd::list_padding + job.size);
    std::uint32_t* const first = memory.data();
    detail::simd::list_fixed_points(found.first_of, first);
    out.set_values(0, groups,
                   [key_at = key_at, first](std::size_t id) { return key_at(first[id]); });
    detail::store(out.outputs.first_index, 0, groups,
                  [first](std::size_t id) { return first[id]; });
    if (!job.inverse && !out.outputs.counts) return;

    std::uint32_t* const ids = first + groups;
#pragma GCC unroll 8
    for (std::size_t id = 0; id < groups; ++id) ids[first[id]] = static_cast<std::uint32_t>(id);
#pragma GCC unroll 8
    for (const std::uint32_t i : found.repeats) ids[i] = ids[found.first_of[i]];
    detail::store(job.inverse, 0, job.size, [ids](std::size_t i) { return ids[i]; });
    out.outputs.counts.with_type([ids, repeats = found.repeats](auto* counts) {
#pragma GCC unroll 8
      for (const std::uint32_t i : repeats) ++counts[ids[i]];
    });
  }

  detail::Job<Key>& job;
  detail::GroupWriter<Key> out;
  Repeats found;
  KeyAt key_at;
};

/// Each key is a word with the bits of `flip` inverted.
template <class Key, class Word>
void hash_whole(detail::Job<Key>& job, std::span<const Word> words, Word flip) {
  job.state.route = "one array, hashed";
  RepeatFinder<Word> finder(job.state);
  const Repeats found = finder.find(words);
  const std::size_t groups = job.size - found.repeats.size();
  const auto key_at = [words, flip](std::size_t i) { return words[i] ^ flip; };
  const FirstOrderWriter<Key, decltype(key_at)> writer{job, job.open_groups(groups), found, key_at};
  detail::store(writer.out.outputs.counts, 0, groups, [](std::size_t /*id*/) { return 1; });
  if (found.repeats.size() * stretch_keys < job.size) {
    writer.write_stretches();
  } else {
    writer.write_groups(groups);
  }
}

}  // namespace

template <class Key>
void cached_route(detail::Job<Key>& job) {
  using Word = detail::WordOf<Key>;
  const bool sorted = job.options.order == Order::sorted;
  if constexpr (std::is_same_v<Key, Word>) {
    if (!sorted && job.has_integers()) {  // They are equal exactly when their keys are.
      hash_whole<Key, Word>(job, {job.elements(), job.size}, job.key_of(0));
      return;
    }
  }

  const detail::Scratch<Word> keys(job.pool, job.size);
  if constexpr (std::is_same_v<Key, Word>) {
    job.load(0, keys);
  } else {
    job.for_each_key(0, job.size,
                     [words = keys.data()](std::size_t i, Key key) { words[i] = key; });
  }
  if (sorted) {
    sort_whole<Key, Word>(job, keys);
  } else {
    hash_whole<Key, Word>(job, keys, 0);
  }
}

template void cached_route(detail::Job<std::uint8_t>&);
template void cached_route(detail::Job<std::uint16_t>&);
template void cached_route(detail::Job<std::uint32_t>&);
template void cached_route(detail::Job<std::uint64_t>&);

}  // namespace uniq::cpu

#include "cuda/emit.hpp"

#include <cstdint>

#include "cuda/cub/primitives.hpp"

namespace uniq::gpu {
namespace {

constexpr unsigned word_bits = 32;

/// A bitmap of positions, with the number of marks before each word.
struct Marks {
  Pos* words;
  Pos* earlier;

  UNIQ_DEVICE void mark(std::size_t position) const {
    atomic_or(&words[position / word_bits], Pos{1} << (position % word_bits));
  }

  UNIQ_DEVICE Pos rank(std::size_t position) const {
    const Pos before = (Pos{1} << (position % word_bits)) - 1;
    return earlier[position / word_bits] + popcount(words[position / word_bits] & before);
  }
};

struct MarkedPositions {
  detail::Scratch<Pos> words;
  detail::Scratch<Pos> earlier;
  Pos count = 0;

  Marks view() const { return {words.data(), earlier.data()}; }
};

template <class Key>
MarkedPositions mark_positions(const Job<Key>& job, Groups<Key> groups, bool firsts, bool nans) {
  if (!firsts && !nans) return {};
  const Queue& queue = job.queue;
  const Input<Key> input = job.input;
  // An extra word without marks makes the scan end in the total.
  const std::size_t words = (input.size + word_bits - 1) / word_bits + 1;
  MarkedPositions result{queue.array<Pos>(words), queue.array<Pos>(words)};
  const Marks marks = result.view();

  fill(queue, result.words, Pos{0});
  for_each(queue, firsts ? groups.size : 0,
           [=] UNIQ_DEVICE(std::size_t id) { marks.mark(groups.first[id]); });
  for_each(queue, nans ? input.size : 0, [=] UNIQ_DEVICE(std::size_t i) {
    if (input.codec.is_nan(input.bits[i])) marks.mark(i);
  });
  for_each(queue, words,
           [=] UNIQ_DEVICE(std::size_t i) { marks.earlier[i] = popcount(marks.words[i]); });
  exclusive_sum(queue, marks.earlier, marks.earlier, words);
  result.count = queue.read(marks.earlier + words - 1);
  return result;
}

template <class Key>
detail::Scratch<Pos> rank_by_first(const Queue& queue, Groups<Key> groups, Marks marks) {
  auto result = queue.array<Pos>(groups.size);
  Pos* ranks = result.data();
  for_each(queue, groups.size,
           [=] UNIQ_DEVICE(std::size_t id) { ranks[id] = marks.rank(groups.first[id]); });
  return result;
}

template <class Key>
detail::Scratch<Pos> rank_by_key(const Queue& queue, Groups<Key> groups) {
  const KeyRange<Key> range = groups.range;
  auto keys = queue.array<Key>(groups.size);
  auto ids = queue.array<Pos>(groups.size);
  Key* unsorted_keys = keys.data();
  Pos* unsorted_ids = ids.data();
  for_each(queue, groups.size, [=] UNIQ_DEVICE(std::size_t id) {
    unsorted_keys[id] = range.offset(groups.keys[id]);
    unsorted_ids[id] = static_cast<Pos>(id);
  });
  radix_sort(queue, keys, ids, range.bits());

  auto result = queue.array<Pos>(groups.size);
  Pos* ranks = result.data();
  const Pos* sorted_ids = ids.data();
  for_each(queue, groups.size,
           [=] UNIQ_DEVICE(std::size_t rank) { ranks[sorted_ids[rank]] = static_cast<Pos>(rank); });
  return result;
}

/// The first position of each key that several bit patterns share, by Codec::shared_index.
template <class Key>
detail::Scratch<Pos> find_shared_keys(const Job<Key>& job) {
  const Input<Key> input = job.input;
  if (!input.codec.shares_keys()) return {};
  auto result = job.queue.template array<Pos>(2);
  Pos* first = result.data();
  fill(job.queue, result, no_position);
  for_each(job.queue, input.size, [=] UNIQ_DEVICE(std::size_t i) {
    const int shared = input.codec.shared_index(input.key(i));
    if (shared >= 0) lower_to(&first[shared], static_cast<Pos>(i));
  });
  return result;
}

template <class Key>
void write_groups(const Job<Key>& job, Groups<Key> groups, Ranks ranks,
                  detail::GroupOutputs<Key> outputs) {
  const Input<Key> input = job.input;
  const auto found = groups.first != nullptr ? detail::Scratch<Pos>() : find_shared_keys(job);
  const Pos* first_of_shared = found.data();
  for_each(job.queue, groups.size, [=] UNIQ_DEVICE(std::size_t id) {
    const Key key = groups.keys[id];
    const Pos first = groups.first != nullptr ? groups.first[id] : 0;
    const int shared = input.codec.shared_index(key);
    const Key bits = shared < 0
                         ? input.codec.decode(key)
                         : input.bits[groups.first != nullptr ? first : first_of_shared[shared]];
    outputs.set(ranks(id), bits, outputs.counts ? groups.counts[id] : 0, first);
  });
}

/// Overwrites the merged NaN group with the first NaN, and writes the other NaNs to the groups that
/// were kept free for them.
template <class Key>
void write_nans(const Job<Key>& job, Marks marks, Pos base, detail::GroupOutputs<Key> outputs) {
  const Input<Key> input = job.input;
  const detail::IndexArray inverse = job.inverse;
  for_each(job.queue, input.size, [=] UNIQ_DEVICE(std::size_t i) {
    if (!input.codec.is_nan(input.bits[i])) return;
    const Pos group = base + marks.rank(i);
    outputs.set(group, input.bits[i], 1, i);
    if (inverse) inverse.set(i, group);
  });
}

}  // namespace

template <class Key>
std::size_t emit(const Job<Key>& job, const Groups<Key>& groups,
                 const std::function<void(Ranks)>& write_inverse) {
  const Order order = job.options.order;
  const bool by_first = order == Order::first || (order == Order::any && !groups.sorted);
  const bool split_nans = job.input.codec.splits_nans(job.options.nan);
  const MarkedPositions marks = mark_positions(job, groups, by_first, split_nans);
  // In first order every group has a mark. In sorted order only the NaNs do, which come last.
  Pos unmarked = 0;
  if (!by_first) unmarked = marks.count > 0 ? groups.size - 1 : groups.size;

  detail::Scratch<Pos> rank_of_id;
  if (by_first) {
    rank_of_id = rank_by_first(job.queue, groups, marks.view());
  } else if (!groups.sorted) {
    rank_of_id = rank_by_key(job.queue, groups);
  }

  const std::size_t total = unmarked + marks.count;
  const auto outputs = detail::claim_group_outputs<Key>(job.call, total);
  const Ranks ranks{rank_of_id.data()};
  write_groups(job, groups, ranks, outputs);
  if (job.inverse) write_inverse(ranks);
  if (total > groups.size) write_nans(job, marks.view(), unmarked, outputs);
  return total;
}

#define UNIQ_EMIT(Key) \
  template std::size_t emit(const Job<Key>&, const Groups<Key>&, const std::function<void(Ranks)>&);
UNIQ_FOR_EACH_KEY(UNIQ_EMIT)

}  // namespace uniq::gpu

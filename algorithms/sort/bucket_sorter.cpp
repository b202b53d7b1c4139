#include "sort/bucket_sorter.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <numeric>

#include "runtime/isa.hpp"
#include "runtime/simd.hpp"
#include "sort/key_sort.hpp"

namespace uniq::detail {
namespace {

/// Every key is compared with this many neighbours on either side. With one or two keys to a
/// bucket, very few buckets need more.
constexpr std::size_t usual_reach = 8;
/// Up to this many keys of a bucket are sorted again by insertion.
constexpr std::size_t few_keys = 8;
constexpr std::uint32_t sign_bit = std::uint32_t{1} << 31;

unsigned width(std::uint64_t value) { return static_cast<unsigned>(std::bit_width(value)); }

}  // namespace

/// A key's prefix is the top 32 bits of its distance from the lowest key. Its bucket is the top
/// bits of its prefix.
template <class Word>
struct BucketSorter<Word>::Buckets {
  explicit Buckets(std::span<const Word> keys) {
    const auto [lowest, highest] = simd::min_max(keys);
    low = lowest;
    prefix_shift = std::max(width(highest - low), 32U) - 32;
    const std::uint32_t top = prefix_of(highest);
    bucket_shift = width(top / std::max<std::size_t>(keys.size(), 2));
    count = std::size_t{top >> bucket_shift} + 1;
  }

  std::uint32_t prefix_of(Word key) const {
    return static_cast<std::uint32_t>((key - low) >> prefix_shift);
  }
  std::uint32_t bucket_of(Word key) const { return prefix_of(key) >> bucket_shift; }

  Word low;
  unsigned prefix_shift;
  unsigned bucket_shift;
  std::size_t count;
  /// Whether the keys are sure to be in order after `distribute`.
  bool settled = true;
};

template <class Word>
void BucketSorter<Word>::sort(std::span<const Word> keys, Word* sorted, std::uint32_t* ranks) {
  std::uint32_t* origins = nullptr;
  const Buckets buckets = distribute(keys, sorted, ranks);
  for_each_unsorted(buckets, {sorted, keys.size()}, [&](std::size_t begin, std::size_t end) {
    if (ranks == nullptr) {
      sort_bucket({sorted + begin, sorted + end}, nullptr);
      return;
    }
    if (origins == nullptr) {
      origins = origins_.at_least(state_.pool, keys.size());
      for (std::uint32_t i = 0; i < keys.size(); ++i) origins[ranks[i]] = i;
    }
    sort_bucket({sorted + begin, sorted + end}, origins + begin);
    for (std::size_t i = begin; i < end; ++i) ranks[origins[i]] = static_cast<std::uint32_t>(i);
  });
}

/// Sorts the keys by bucket, and those in each bucket that is not too crowded by their prefix.
template <class Word>
auto BucketSorter<Word>::distribute(std::span<const Word> keys, Word* sorted, std::uint32_t* ranks)
    -> Buckets {
  Buckets buckets(keys);
  const std::size_t size = keys.size();
  const std::size_t crowded = state_.tuning.crowded_bucket;
  const std::size_t margin = std::max(crowded, usual_reach) + simd::max_lanes;
  const std::size_t stride = size + 2 * margin;
  // `slots` holds each key's index within its bucket, and then its index in `words`.
  std::uint32_t* const slots =
      memory_.at_least(state_.pool, 4 * stride + stride / usual_reach + simd::list_padding);
  std::uint32_t* const prefixes = slots + stride;
  std::uint32_t* const starts = prefixes + stride;
  // The prefixes by bucket. They are signed, because AVX2 compares only signed numbers.
  auto* const words = reinterpret_cast<std::int32_t*>(starts + stride) + margin;

  vectorised([=] {
    for (std::size_t i = 0; i < size; ++i) prefixes[i] = buckets.prefix_of(keys[i]);
    std::fill_n(starts, buckets.count + 1, 0);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < size; ++i) slots[i] = starts[prefixes[i] >> buckets.bucket_shift]++;
  });
  std::uint32_t* const large = slots + 4 * stride;
  const std::size_t large_count = simd::list_above({starts, buckets.count}, usual_reach + 1, large);
  vectorised([=] {
    std::uint32_t total = 0;
#pragma GCC unroll 8
    for (std::size_t i = 0; i <= buckets.count; ++i) total += std::exchange(starts[i], total);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < size; ++i) slots[i] += starts[prefixes[i] >> buckets.bucket_shift];
#pragma GCC unroll 8
    for (std::size_t i = 0; i < size; ++i) {
      words[slots[i]] = static_cast<std::int32_t>(prefixes[i] ^ sign_bit);
    }
    std::fill_n(words - margin, margin, std::numeric_limits<std::int32_t>::min());
    std::fill_n(words + size, margin, std::numeric_limits<std::int32_t>::max());
  });

  std::uint32_t* const rank_of_slot = prefixes;
  simd::rank_nearly_sorted(words, 0, size, usual_reach, rank_of_slot);
  buckets.settled = buckets.prefix_shift == 0;
  for (const std::uint32_t bucket : std::span(large, large_count)) {
    const std::uint32_t begin = starts[bucket];
    const std::uint32_t end = starts[bucket + 1];
    if (end - begin <= crowded) {
      simd::rank_nearly_sorted(words, begin, end, end - begin - 1, rank_of_slot);
    } else {
      std::iota(rank_of_slot + begin, rank_of_slot + end, begin);
      buckets.settled = false;
    }
  }

  vectorised([=] {
    std::uint32_t* const rank_of_key = ranks != nullptr ? ranks : slots;
    if (ranks != nullptr || buckets.prefix_shift > 0) {
#pragma GCC unroll 8
      for (std::size_t i = 0; i < size; ++i) rank_of_key[i] = rank_of_slot[slots[i]];
    }
    if (buckets.prefix_shift == 0) {  // The words are the keys, and are nearly in order already.
      const auto base = static_cast<Word>(buckets.low + sign_bit);
#pragma GCC unroll 8
      for (std::size_t i = 0; i < size; ++i) {
        sorted[rank_of_slot[i]] = static_cast<Word>(base + static_cast<Word>(words[i]));
      }
    } else {
#pragma GCC unroll 8
      for (std::size_t i = 0; i < size; ++i) sorted[rank_of_key[i]] = keys[i];
    }
  });
  return buckets;
}

/// Calls `repair(begin, end)` for each bucket whose keys are out of order.
template <class Word>
template <class Repair>
void BucketSorter<Word>::for_each_unsorted(const Buckets& buckets, std::span<Word> keys,
                                           Repair repair) {
  for (std::size_t done = 0; !buckets.settled && done < keys.size();) {
    const std::size_t fall = done + simd::sorted_until(keys.subspan(done));
    if (fall == keys.size()) return;
    const std::uint32_t bucket = buckets.bucket_of(keys[fall]);
    std::size_t begin = fall - 1;
    while (begin > done && buckets.bucket_of(keys[begin - 1]) == bucket) --begin;
    done = fall + 1;
    while (done < keys.size() && buckets.bucket_of(keys[done]) == bucket) ++done;
    repair(begin, done);
  }
}

/// Sorts the keys in place, and moves `origins` with them unless it is null. Each level of the
/// recursion divides the range by at least half the number of its keys.
template <class Word>
void BucketSorter<Word>::sort_bucket(std::span<Word> keys, std::uint32_t* origins) {
  const std::size_t size = keys.size();
  if (size <= few_keys) {
    std::array<std::uint32_t, few_keys> unused{};
    sort_by_insertion(keys.data(), origins != nullptr ? origins : unused.data(), size);
    return;
  }
  Word* const unsorted = spare_keys_.at_least(state_.pool, size);
  std::ranges::copy(keys, unsorted);
  std::uint32_t* const ranks =
      origins != nullptr ? spare_ranks_.at_least(state_.pool, 2 * size) : nullptr;
  const Buckets buckets = distribute({unsorted, size}, keys.data(), ranks);
  if (origins != nullptr) {
    std::copy_n(origins, size, ranks + size);
    for (std::size_t i = 0; i < size; ++i) origins[ranks[i]] = ranks[size + i];
  }
  for_each_unsorted(buckets, keys, [&](std::size_t begin, std::size_t end) {
    sort_bucket(keys.subspan(begin, end - begin), origins != nullptr ? origins + begin : nullptr);
  });
}

template class BucketSorter<std::uint32_t>;
template class BucketSorter<std::uint64_t>;

}  // namespace uniq::detail

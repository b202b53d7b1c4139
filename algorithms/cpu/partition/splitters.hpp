#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "cpu/partition/tiles.hpp"
#include "runtime/isa.hpp"
#include "runtime/scratch.hpp"

namespace uniq::cpu {

/// Assigns keys to partitions by range, split at a sample's quantiles. The sample's range is cut
/// into equal bins, and a table gives the first partition in each bin. A quantile that is alone in
/// its bin is moved to the bin's edge, so the table lookup is all that a key needs. A binary search
/// follows only if the keys are so crowded that several quantiles share a bin.
template <class Key>
class Splitters {
 public:
  /// `sample` must be in ascending order. There may be fewer partitions than `most`.
  Splitters(detail::Pool& pool, std::span<const Key> sample, std::size_t most)
      : low_(sample.front()), high_(sample.back()), lowest_of_(pool, 3 * most) {
    const auto width = [](std::uint64_t value) { return static_cast<int>(std::bit_width(value)); };
    shift_ = std::max(0, width(high_ - low_) - width(most * bins_per_partition - 1));

    const auto quantile = [&](std::size_t i) { return sample[i * sample.size() / most]; };
    lowest_of_[size_++] = 0;
    for (std::size_t i = 1; i < most; ++i) {
      const Key key = quantile(i);
      if (key == quantile(i - 1)) continue;
      std::size_t next = i + 1;
      while (next < most && quantile(next) == key) ++next;
      const bool alone = bin_of(quantile(i - 1)) != bin_of(key) &&
                         (next == most || bin_of(quantile(next)) != bin_of(key));
      lowest_of_[size_++] = alone ? edge_of(bin_of(key)) : key;
    }
    std::fill(&lowest_of_[size_], lowest_of_.end(), std::numeric_limits<Key>::max());

    first_in_ = detail::Scratch<PartitionId>(pool, bin_of(high_) + 1);
    std::size_t partition = 0;
    for (std::size_t bin = 0; bin < first_in_.size(); ++bin) {
      while (partition + 1 < size_ && lowest_of_[partition + 1] <= edge_of(bin)) ++partition;
      first_in_[bin] = static_cast<PartitionId>(partition);
      const std::size_t first = partition;
      while (partition + 1 < size_ && bin_of(lowest_of_[partition + 1]) == bin) ++partition;
      first_step_ = std::max(first_step_, std::bit_floor(partition - first));
    }
  }

  std::size_t partitions() const { return size_; }

  void classify(std::span<const Key> keys, PartitionId* out) const {
    detail::vectorised([keys, out, low = low_, high = high_, shift = shift_,
                        first_step = first_step_, first_in = first_in_.data(),
                        lowest_of = lowest_of_.data(), last = static_cast<PartitionId>(size_ - 1)] {
      for (std::size_t i = 0; i < keys.size(); ++i) {
        out[i] = static_cast<PartitionId>((std::min(std::max(keys[i], low), high) - low) >> shift);
      }
      for (std::size_t i = 0; i < keys.size(); ++i) out[i] = first_in[out[i]];
      if (first_step == 0) return;
      for (std::size_t step = first_step; step > 0; step /= 2) {
        for (std::size_t i = 0; i < keys.size(); ++i) {
          out[i] = static_cast<PartitionId>(out[i] + step * (keys[i] >= lowest_of[out[i] + step]));
        }
      }
      // The largest possible key is not below the padding either, so the result is clamped.
      for (std::size_t i = 0; i < keys.size(); ++i) out[i] = std::min(out[i], last);
    });
  }

 private:
  /// With 1024 partitions the table takes 64 KiB. The bins must be this fine because the keys of
  /// uniform floats are ten times as dense in their highest power of two.
  static constexpr std::size_t bins_per_partition = 32;

  std::size_t bin_of(Key key) const { return (key - low_) >> shift_; }
  Key edge_of(std::size_t bin) const { return low_ + (static_cast<Key>(bin) << shift_); }

  Key low_;
  Key high_;
  int shift_ = 0;
  /// The lowest key of each partition, padded as far as a search can reach.
  detail::Scratch<Key> lowest_of_;
  std::size_t size_ = 0;
  detail::Scratch<PartitionId> first_in_;  ///< The first partition in each bin.
  std::size_t first_step_ = 0;
};

}  // namespace uniq::cpu

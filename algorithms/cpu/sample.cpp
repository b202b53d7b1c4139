#include "cpu/sample.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "cpu/hash32.hpp"
#include "emit/emit_runs.hpp"

namespace uniq::cpu {

template <class Key>
std::size_t Sample<Key>::usual_size(std::size_t elements) {
  return static_cast<std::size_t>(2 * std::sqrt(static_cast<double>(elements)));
}

template <class Key>
Sample<Key>::Sample(detail::Job<Key>& job, std::size_t size)
    : keys_(job.pool, std::min(size, job.size)), elements_(job.size) {
  const std::size_t stretch = job.size / keys_.size();
  const std::size_t spare = job.size % keys_.size();
  const auto position = [stretch, spare](std::size_t i) {
    return i * stretch + std::min(i, spare) + (std::uint64_t{hash32(i, 0)} * stretch >> 32);
  };
  const detail::Scratch<Word> drawn(job.pool, keys_.size());
  for (std::size_t i = 0; i < drawn.size(); ++i) drawn[i] = job.elements()[position(i)];
  // This is a separate loop, so that the cache misses of the loop above overlap.
  for (std::size_t i = 0; i < drawn.size(); ++i) {
    run_ends_ += job.elements()[std::min(position(i) + 1, job.size - 1)] != drawn[i] ? 1 : 0;
    drawn[i] = job.key_of(static_cast<Key>(drawn[i]));
  }
  ascended_ = std::ranges::is_sorted(drawn);
  descended_ = std::ranges::is_sorted(drawn, std::greater());
  detail::BucketSorter<Word>(job.state).sort(drawn, keys_.data());
}

template <class Key>
auto Sample<Key>::tally() const -> Tally {
  Tally tally;
  detail::for_each_run(
      keys_.size(), [this](std::size_t i) { return keys_[i]; },
      [&](std::size_t begin, std::size_t end) {
        const auto count = static_cast<double>(end - begin);
        ++tally.seen;
        tally.once += end - begin == 1 ? 1 : 0;
        tally.twice += end - begin == 2 ? 1 : 0;
        tally.equal_pairs += count * (count - 1) / 2;
      });
  return tally;
}

/// Chao and Lin's lower bound for sampling without replacement: the more keys were seen once, and
/// the fewer twice, the more groups were missed.
template <class Key>
double Sample<Key>::lower_bound(const Tally& tally) const {
  if (tally.once == 0 || keys_.size() == elements_) return tally.seen;
  const double odds =
      static_cast<double>(keys_.size()) / static_cast<double>(elements_ - keys_.size());
  return tally.seen + tally.once * tally.once / (2 * tally.twice + odds * tally.once);
}

/// If equal keys lie together, the sample sees each only once however common it is. So an estimate
/// is capped by an estimate of the number of runs.
template <class Key>
std::size_t Sample<Key>::within_runs(const Tally& tally, double groups) const {
  const double runs = static_cast<double>(run_ends_ + 1) * keys_per_sample();
  return static_cast<std::size_t>(std::min(groups, std::max(tally.seen, runs)));
}

template <class Key>
std::size_t Sample<Key>::groups() const {
  const Tally counted = tally();
  return within_runs(counted, lower_bound(counted));
}

/// Keys are skewed if the sample has far more equal pairs than groups of equal size would give.
/// Heaps' law then gives an upper estimate: the number of groups goes on growing as a power of the
/// number of keys. The truth usually lies between that and the lower bound.
template <class Key>
std::size_t Sample<Key>::groups_allowing_for_skew() const {
  constexpr double skewed = 3;
  const Tally counted = tally();
  const double low = lower_bound(counted);
  const auto size = static_cast<double>(keys_.size());
  if (counted.equal_pairs * low < skewed * size * size / 2) return within_runs(counted, low);
  const double high = counted.seen * std::pow(keys_per_sample(), counted.once / counted.seen);
  return within_runs(counted, std::max(low, std::cbrt(low * high * high)));
}

template class Sample<std::uint8_t>;
template class Sample<std::uint16_t>;
template class Sample<std::uint32_t>;
template class Sample<std::uint64_t>;

}  // namespace uniq::cpu

#include "cpu/sample.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "cpu/hash32.hpp"
#include "emit/emit_runs.hpp"
#include "sort/radix_sorter.hpp"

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
  const detail::Scratch<Key> drawn(job.pool, keys_.size());
  for (std::size_t i = 0; i < drawn.size(); ++i) drawn[i] = job.elements()[position(i)];
  // This is a separate loop, so that the cache misses of the loop above overlap.
  for (std::size_t i = 0; i < drawn.size(); ++i) {
    run_ends_ += job.elements()[std::min(position(i) + 1, job.size - 1)] != drawn[i] ? 1 : 0;
    drawn[i] = job.key_of(drawn[i]);
  }
  ascended_ = std::ranges::is_sorted(drawn);
  descended_ = std::ranges::is_sorted(drawn, std::greater());
  detail::RadixSorter<Key, std::uint32_t>(job.state).sort(drawn, keys_.data());
}

/// Chao and Lin's lower bound for sampling without replacement: the more keys were seen once, and
/// the fewer twice, the more groups were missed. If equal keys lie together, the sample sees each
/// only once however common it is. So the estimate is capped by an estimate of the number of runs.
template <class Key>
std::size_t Sample<Key>::groups() const {
  double seen = 0;
  double once = 0;
  double twice = 0;
  detail::for_each_run(
      keys_.size(), [this](std::size_t i) { return keys_[i]; },
      [&](std::size_t begin, std::size_t end) {
        ++seen;
        once += end - begin == 1 ? 1 : 0;
        twice += end - begin == 2 ? 1 : 0;
      });
  if (once == 0 || keys_.size() == elements_) return static_cast<std::size_t>(seen);
  const double odds =
      static_cast<double>(keys_.size()) / static_cast<double>(elements_ - keys_.size());
  const double runs = static_cast<double>(run_ends_ + 1) * (1 + 1 / odds);
  return static_cast<std::size_t>(
      std::min(seen + once * once / (2 * twice + odds * once), std::max(seen, runs)));
}

template class Sample<std::uint8_t>;
template class Sample<std::uint16_t>;
template class Sample<std::uint32_t>;
template class Sample<std::uint64_t>;

}  // namespace uniq::cpu

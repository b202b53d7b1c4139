#include "analysis/sign_test.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <ranges>

#include "model/quantile.hpp"

namespace uniqbench {

Interval unbounded(double estimate) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  return {estimate, -infinity, infinity};
}

double miss_chance(std::size_t samples, std::size_t rank, StoppingRule rule) {
  const auto n = static_cast<double>(samples);
  double log_probability = -n * std::numbers::ln2;  // That exactly k samples lie above the median.
  double tail = std::exp(log_probability);
  for (std::size_t k = 1; k < rank; ++k) {
    log_probability += std::log(static_cast<double>(samples - k + 1) / static_cast<double>(k));
    tail += std::exp(log_probability);
  }
  // With p as that probability, 1 / ((n + 1) p) is a martingale with mean 1. By Ville's inequality,
  // the chance that it ever reaches 1 / alpha is at most alpha.
  return rule == StoppingRule::fixed ? 2 * tail : (n + 1) * std::exp(log_probability);
}

std::size_t bounding_rank(std::size_t samples, double alpha, StoppingRule rule) {
  const auto ranks = std::views::iota(std::size_t{1}, samples / 2 + 1);
  const auto holds = [&](std::size_t rank) { return miss_chance(samples, rank, rule) <= alpha; };
  return static_cast<std::size_t>(std::ranges::partition_point(ranks, holds) - ranks.begin());
}

std::size_t least_samples(double alpha, StoppingRule rule) {
  std::size_t samples = 1;
  while (bounding_rank(samples, alpha, rule) == 0) ++samples;
  return samples;
}

Interval median_interval(std::vector<double> samples, double alpha, StoppingRule rule) {
  const std::size_t rank = bounding_rank(samples.size(), alpha, rule);
  if (rank == 0) return unbounded(median(samples));
  std::ranges::sort(samples);
  return {median(samples), samples[rank - 1], samples[samples.size() - rank]};
}

}  // namespace uniqbench

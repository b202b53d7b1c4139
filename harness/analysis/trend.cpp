#include "analysis/trend.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numbers>
#include <numeric>
#include <set>
#include <utility>

#include "model/quantile.hpp"

namespace uniqbench {
namespace {

constexpr double false_positive_rate = 0.01;
/// A rebuild alone moves a time by this much.
constexpr double least_noise = 0.01;
constexpr double outlier_deviations = 3;
/// Fewer runs cannot tell a slope from a step.
constexpr std::size_t least_drift_runs = 10;
/// With this many runs, steps are too small a share of the differences to disturb a high quantile.
/// The noise is then estimated from that quantile, which also notices a machine that is slow in one
/// run in five.
constexpr std::size_t many_runs = 20;
constexpr int refinements = 3;

std::vector<double> without_outliers(const std::vector<double>& series, double noise) {
  std::vector<double> result = series;
  for (std::size_t i = 1; i + 1 < series.size(); ++i) {
    const auto reach = std::min({std::size_t{2}, i, series.size() - 1 - i});
    const double usual = median({&series[i - reach], &series[i + reach] + 1});
    if (std::abs(series[i] - usual) > outlier_deviations * noise) result[i] = usual;
  }
  return result;
}

struct Fit {
  double cost;   ///< The squared error in units of the noise, plus the penalty if it has a slope.
  double first;  ///< The fitted value at each end.
  double last;
};

/// Fits any segment in constant time, from prefix sums.
class Fitter {
 public:
  Fitter(const std::vector<double>& series, double noise, double slope_penalty)
      : origin_(series.front()), variance_(noise * noise), slope_penalty_(slope_penalty) {
    for (std::size_t x = 0; x < series.size(); ++x) {
      const double y = series[x] - origin_;
      const Sums last = sums_.back();
      sums_.push_back({last.y + y, last.yy + y * y, last.xy + static_cast<double>(x) * y});
    }
  }

  Fit operator()(std::size_t begin, std::size_t end) const {
    const auto n = static_cast<double>(end - begin);
    const double y = sums_[end].y - sums_[begin].y;
    const double mean = origin_ + y / n;
    const double error = (sums_[end].yy - sums_[begin].yy - y * y / n) / variance_;
    if (end - begin < least_drift_runs) return {error, mean, mean};
    const double xy =
        sums_[end].xy - sums_[begin].xy - y * static_cast<double>(begin + end - 1) / 2;
    const double slope = xy / (n * (n * n - 1) / 12);
    const double gain = slope * xy / variance_ - slope_penalty_;
    if (gain <= 0) return {error, mean, mean};
    return {error - gain, mean - slope * (n - 1) / 2, mean + slope * (n - 1) / 2};
  }

 private:
  struct Sums {
    double y, yy, xy;
  };

  double origin_;
  double variance_;
  double slope_penalty_;
  std::vector<Sums> sums_{Sums{}};
};

/// Where each segment begins, and where the last ends.
using Cuts = std::vector<std::size_t>;

Cuts merged(const Cuts& given, const Fitter& fit, double cut_penalty) {
  std::set<std::size_t> cuts(given.begin(), given.end());
  std::set<std::pair<double, std::size_t>> by_worth;
  std::vector<double> worth(given.back());
  const auto appraise = [&](std::size_t cut) {
    if (cut == 0 || cut == given.back()) return;
    const auto place = cuts.find(cut);
    const std::size_t begin = *std::prev(place);
    const std::size_t end = *std::next(place);
    by_worth.erase({worth[cut], cut});
    worth[cut] = fit(begin, end).cost - fit(begin, cut).cost - fit(cut, end).cost;
    by_worth.emplace(worth[cut], cut);
  };
  for (const std::size_t cut : given) appraise(cut);
  while (!by_worth.empty() && by_worth.begin()->first < cut_penalty) {
    const auto next = cuts.erase(cuts.find(by_worth.begin()->second));
    by_worth.erase(by_worth.begin());
    appraise(*std::prev(next));
    appraise(*next);
  }
  return {cuts.begin(), cuts.end()};
}

/// The first merges see few runs, and can leave a cut next to its best position.
void move_to_best_places(Cuts& cuts, const Fitter& fit) {
  for (std::size_t i = 1; i + 1 < cuts.size(); ++i) {
    const auto cost = [&](std::size_t cut) {
      return fit(cuts[i - 1], cut).cost + fit(cut, cuts[i + 1]).cost;
    };
    for (std::size_t cut = cuts[i - 1] + 1; cut < cuts[i + 1]; ++cut) {
      if (cost(cut) < cost(cuts[i])) cuts[i] = cut;
    }
  }
}

/// Whether the step at cut `i` is supported by at least two runs on each side.
bool is_confirmed(const Cuts& cuts, std::size_t i, const Fitter& fit, double threshold) {
  const double from = fit(cuts[i - 1], cuts[i]).last;
  const double to = fit(cuts[i], cuts[i + 1]).first;
  const auto spans_it = [&](double rise) { return (to > from ? rise : -rise) > threshold; };
  const bool before =
      cuts[i] - cuts[i - 1] > 1 || (i > 1 && spans_it(to - fit(cuts[i - 2], cuts[i - 1]).last));
  const bool after = cuts[i + 1] - cuts[i] > 1 ||
                     (i + 2 < cuts.size() && spans_it(fit(cuts[i + 1], cuts[i + 2]).first - from));
  return before && after;
}

/// A cut is a step if it exceeds the threshold. The change between two steps is a drift if it adds
/// up to the threshold.
std::vector<TrendChange> changes_at(const Cuts& cuts, const Fitter& fit, double threshold) {
  std::vector<TrendChange> changes;
  TrendChange drift{TrendKind::drift, 0, 0, fit(0, cuts[1]).first, 0};
  for (std::size_t i = 1; i < cuts.size(); ++i) {
    const std::size_t cut = cuts[i];
    const bool at_end = i + 1 == cuts.size();
    drift.after = cut - 1;
    drift.to = fit(cuts[i - 1], cut).last;
    const double next = at_end ? drift.to : fit(cut, cuts[i + 1]).first;
    if (!at_end && std::abs(next - drift.to) <= threshold) continue;
    if (std::abs(drift.to - drift.from) > threshold) changes.push_back(drift);
    if (at_end) break;
    const bool confirmed = is_confirmed(cuts, i, fit, threshold);
    changes.push_back({TrendKind::step, cut - 1, cut, drift.to, next, confirmed});
    drift = {TrendKind::drift, cut, cut, next, next};
  }
  return changes;
}

}  // namespace

double noise_of(const std::vector<double>& series) {
  if (series.size() < 2) return least_noise;
  std::vector<double> gaps(series.size() - 1);
  for (std::size_t i = 0; i < gaps.size(); ++i) gaps[i] = std::abs(series[i + 1] - series[i]);
  // Each divisor is the same quantile of |Z| for a standard normal Z.
  const double deviation =
      series.size() < many_runs ? median(gaps) / 0.6745 : quantile(gaps, 0.8) / 1.2816;
  return std::max(least_noise, deviation / std::numbers::sqrt2);
}

std::vector<TrendChange> find_trend_changes(const std::vector<double>& series, double noise,
                                            double threshold, std::size_t cells) {
  if (series.empty()) return {};
  // The square of a standard normal exceeds 2 log(1 / p) with probability below p. A cut can fall
  // at any run, so its penalty also grows with the number of runs.
  const double slope_penalty = 2 * std::log(static_cast<double>(cells) / false_positive_rate);
  const double cut_penalty = slope_penalty + 2 * std::log(static_cast<double>(series.size()));
  const Fitter fit(without_outliers(series, noise), noise, slope_penalty);
  Cuts cuts(series.size() + 1);
  std::iota(cuts.begin(), cuts.end(), 0);
  for (int pass = 0; pass < refinements; ++pass) {
    cuts = merged(cuts, fit, cut_penalty);
    move_to_best_places(cuts, fit);
  }
  return changes_at(cuts, fit, threshold);
}

}  // namespace uniqbench

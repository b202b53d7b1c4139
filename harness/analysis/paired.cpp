#include "analysis/paired.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "model/quantile.hpp"

namespace uniqbench {
namespace {

/// A suspect is a cell that looks like a regression but is not yet proved. It gets extra rounds,
/// because a missed regression costs more than an inconclusive cell.
constexpr std::size_t rounds_for_a_suspect = 6;
constexpr std::size_t screenings_for_a_suspect = 3;

bool may_have_risen(const Change& change) {
  return change.is_bounded() && !change.is_settled() && change.interval.estimate > change.threshold;
}

bool is_suspect(const Change& time, const Change& memory) {
  return may_have_risen(time) || may_have_risen(memory);
}

}  // namespace

PairedTest::PairedTest(std::size_t cells, const Thresholds& thresholds)
    : alpha_(false_alarm_rate / static_cast<double>(2 * std::max<std::size_t>(cells, 1))),
      thresholds_(thresholds) {}

Change PairedTest::time(const std::vector<double>& baseline,
                        const std::vector<double>& candidate) const {
  std::vector<double> logs(baseline.size());
  std::ranges::transform(candidate, baseline, logs.begin(),
                         [](double after, double before) { return std::log(after / before); });
  return time_change(median_interval(std::move(logs), alpha_, rule), thresholds_);
}

Change PairedTest::memory(const std::vector<double>& baseline,
                          const std::vector<double>& candidate) const {
  std::vector<double> rises(baseline.size());
  std::ranges::transform(candidate, baseline, rises.begin(), std::minus{});
  return memory_change(median_interval(std::move(rises), alpha_, rule), median(baseline),
                       thresholds_);
}

std::size_t PairedTest::rounds_owed(const Change& time, const Change& memory) const {
  return least_rounds() * (is_suspect(time, memory) ? screenings_for_a_suspect : 1);
}

std::size_t rounds_wanted(const Change& time, const Change& memory) {
  if (time.is_settled() && memory.is_settled()) return 0;
  return is_suspect(time, memory) ? rounds_for_a_suspect : 1;
}

}  // namespace uniqbench

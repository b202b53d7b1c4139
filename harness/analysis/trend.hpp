// Finds steps and drifts in one cell's times over many runs.
//
// Single outliers are first replaced by the median of their neighbours. The series is then
// segmented bottom-up into pieces that are each constant or linear: neighbouring segments are
// merged, cheapest first, while the squared error rises by less than noise would explain. This
// takes O(n log n) time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "model/names.hpp"

namespace uniqbench {

enum class TrendKind : std::uint8_t { step, drift };
template <>
inline constexpr std::array names<TrendKind>{"step", "drift"};

/// A step is a sudden change between two runs, and a drift is a gradual one over many.
struct TrendChange {
  TrendKind kind;
  // Indices into the series: the two sides of a step, or the ends of a drift.
  std::size_t before;
  std::size_t after;
  // The fitted values there.
  double from;
  double to;
  bool confirmed = true;    ///< False for a step that only one run on a side supports.
  bool with_floor = false;  ///< The floor made the same step. It is then unconfirmed too.
};

/// The standard deviation of the noise. It is estimated from the differences between neighbours, so
/// that steps and drifts hardly affect it.
double noise_of(const std::vector<double>& series);

/// Returns the changes in order of time. `series` and `threshold` are logarithms. Over `cells` such
/// series together, the chance of a false positive is 1% if the noise is normal and independent.
std::vector<TrendChange> find_trend_changes(const std::vector<double>& series, double noise,
                                            double threshold, std::size_t cells);

}  // namespace uniqbench

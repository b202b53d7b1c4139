// Ranks the backends in each scenario, and scores them over all scenarios. The results point into
// the cells that they were made from.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/sign_test.hpp"
#include "store/cell.hpp"

namespace uniqbench {

/// Times this close are a tie, however steady they are: a rebuild alone can move them as much.
inline constexpr double tie_margin = 0.05;
/// Times further apart are never a tie. Two disturbed rounds in five can stretch an interval to
/// almost anything.
inline constexpr double noisy_tie_margin = 0.25;

/// How many times as long one backend takes as another. The estimate is the ratio of their medians,
/// and the interval is the sign test's on the ratios of their rounds.
struct TimeRatio {
  Interval ratio;
  double confidence = 0;  ///< 0 without an interval, if the rounds are too few or do not pair up.
};

TimeRatio time_ratio_of(const Cell& slower, const Cell& faster);

struct RankedCell {
  const Cell* cell;
  double median_ns;
  double lower_quartile_ns;
  double upper_quartile_ns;
  /// Whether the cell is the fastest or ties with it. It ties if it is within `tie_margin`, or if
  /// it is within `noisy_tie_margin` and its interval includes equal times. This is the one rule
  /// for ties, in every table, page and recommendation.
  bool wins = false;

  /// Half the interquartile range, as a share of the median.
  double spread() const { return (upper_quartile_ns - lower_quartile_ns) / 2 / median_ns; }
};

/// The cells of one scenario.
struct Ranking {
  std::vector<const Cell*> cells;
  std::vector<RankedCell> ranked;  ///< The cells that are ok, fastest first.

  const RankedCell* find(std::string_view backend) const;
};

Ranking rank_cells(std::vector<const Cell*> cells);

/// One ranking for each scenario, in the order of the cells.
std::vector<Ranking> rankings_of(const std::vector<Cell>& cells);

/// A backend's slowdown against the fastest over the scenarios that it finished.
struct BackendScore {
  std::string backend;
  /// Tied backends share a place. It is 0 if the backend has a finding, or if it finished fewer
  /// scenarios than another backend, so that their means cannot be compared.
  std::size_t place = 0;
  double mean = 1;  ///< Geometric.
  double worst = 1;
  std::array<std::optional<double>, names<uniq::Order>.size()> mean_by_order{};
  std::size_t wins = 0;
  std::size_t finished = 0;
  std::size_t findings = 0;
};

/// Best first. A backend whose cells were all skipped has no score.
std::vector<BackendScore> scores_of(const std::vector<Ranking>& rankings);

}  // namespace uniqbench

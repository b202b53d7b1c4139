// Which backend to use, from the cells of a run. docs/choosing.md describes the rules.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/ranking.hpp"
#include "model/constraints.hpp"
#include "store/stored_run.hpp"

namespace uniqbench {

/// The best backend for one scenario. The pointers are into the cells that it was made from.
struct Decision {
  const Cell* winner = nullptr;
  std::vector<const Cell*> tied{};  ///< The other cells that are as fast as the fastest.
  const Cell* runner_up = nullptr;  ///< The fastest of all others.
  TimeRatio margin{};               ///< The runner-up's time over the winner's.
  const Cell* framework = nullptr;  ///< The cell of the backend that the user calls today.
  TimeRatio gain{};                 ///< The framework's time over the winner's.
  /// The framework was called from Python and the winner from C++, which costs less.
  bool omits_python_call = false;
  /// The winner also reused its outputs, which no call from Python can, so no gain is given.
  bool omits_gain = false;
  std::vector<RankedCell> ranked{};  ///< The cells that may be recommended, fastest first.

  bool is_among_best(const std::string& backend) const;
};

/// Between two neighbouring workloads, one backend stops being among the best and another starts.
struct Crossover {
  enum class Axis : std::uint8_t { size, distinct };
  Axis axis;
  const Cell* below;  ///< The best backend's cell on each side.
  const Cell* above;
};
template <>
inline constexpr std::array names<Crossover::Axis>{"size", "distinct"};

/// Why some backends were left out of a decision.
struct Omission {
  enum class Kind : std::uint8_t { failed, too_large, outpaced, unmeasured };
  Kind kind;
  std::string reason;
  std::vector<std::string> backends{};
};
template <>
inline constexpr std::array names<Omission::Kind>{"failed", "too_large", "outpaced", "unmeasured"};

struct Recommendation {
  std::vector<Decision> decisions{};
  /// Workloads for which nothing can be recommended, though something ran.
  std::vector<const Cell*> undecided{};
  /// The scores of the backends that finished the most scenarios, best mean first.
  std::vector<BackendScore> scores{};
  std::vector<Crossover> crossovers{};
  std::vector<Omission> omissions{};

  /// These three need at least one decision. In a tie they prefer `auto`.
  const BackendScore& best_by_mean() const;
  const BackendScore& best_by_worst() const;
  /// The one backend to use for all the scenarios.
  std::string winner() const;
};

/// Makes a decision for each of the `rankings`, which are all or some of the run's. A backend that
/// was wrong or crashed anywhere in the run is never recommended.
Recommendation recommend(const StoredRun& run, const std::vector<Ranking>& rankings,
                         const Constraints& constraints);

}  // namespace uniqbench

// Follows each cell's time over many stored runs. Runs on different machines, or with different
// methods of timing, are kept apart.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "analysis/trend.hpp"
#include "store/stored_run.hpp"

namespace uniqbench {

/// The parts of a run that a history needs. It takes far less memory than a StoredRun.
struct RunDigest {
  struct Measurement {
    std::string id;
    Status status;
    double median_ns;
    std::optional<double> floor_ns;
  };

  explicit RunDigest(const StoredRun& run);

  std::string folder;
  std::string started;
  bool finished;
  Manifest manifest;
  std::vector<Measurement> measurements;
};

/// One cell's times on one machine. Runs are given as indices into `MachineHistory::runs`.
struct CellHistory {
  /// From the run `since` to the run `latest`, the cell failed or was unavailable whenever it was
  /// tried.
  struct Failure {
    Status status;
    std::size_t since;
    std::size_t latest;
  };

  std::string id;
  std::vector<std::size_t> runs{};  ///< The runs in which the cell has a time.
  std::vector<double> log_ns{};
  std::vector<std::optional<double>> floors_ns{};
  std::vector<TrendChange> changes{};  ///< `before` and `after` index the machine's runs.
  std::optional<Failure> failure{};
};

struct MachineHistory {
  /// With fewer runs, one step is too large a part of the series to be told from its noise.
  static constexpr std::size_t least_runs = 5;

  std::vector<RunDigest> runs;  ///< Oldest first.
  std::vector<CellHistory> cells;

  /// How many runs share at least one cell with the latest run.
  std::size_t runs_like_the_latest() const;
};

struct History {
  struct Finding {
    std::string folder;
    std::string cell;
    bool is_failure;  ///< Otherwise the run confirms a step up.
  };

  double threshold;
  std::vector<MachineHistory> machines;

  /// Finds a confirmed slowdown, or a failure that is not yet fixed. It counts as recent if fewer
  /// than `runs` later runs, on any machine, have the cell.
  std::optional<Finding> recent_finding(std::size_t runs) const;
  /// The machine of the latest run.
  const MachineHistory& latest_machine() const;
};

/// Runs that started in the same second stay in the order given.
History history_of(std::vector<RunDigest> runs, double threshold);

}  // namespace uniqbench

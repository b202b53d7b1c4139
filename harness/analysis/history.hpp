// Each cell over many stored runs, for each machine apart.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/trend.hpp"
#include "store/stored_run.hpp"

namespace uniqbench {

/// What a history needs of a run, in a small part of its memory.
struct RunDigest {
  struct Entry {
    std::string id;
    Status status;
    double median_ns;
  };

  explicit RunDigest(const StoredRun& run);

  std::string folder;
  std::string started;
  bool finished;
  std::shared_ptr<const Json> manifest;
  std::vector<Entry> entries;
};

struct Track {
  /// The cell has failed, or could no longer run, in each run that asked for it since.
  struct Failure {
    Status status;
    std::size_t since;
    std::size_t latest;
  };

  std::string id;
  std::vector<std::size_t> runs{};  ///< Those of its machine in which it has a time.
  std::vector<double> log_ns{};
  std::vector<Shift> shifts{};  ///< Their places are those of the machine's runs.
  std::optional<Failure> failure{};
};

struct MachineHistory {
  /// Below this, one step is too large a part of the series to be told from its noise.
  static constexpr std::size_t least_runs = 5;

  std::vector<RunDigest> runs;  ///< Oldest first.
  std::vector<Track> tracks;

  /// How many have any cell of the latest.
  std::size_t runs_like_the_latest() const;
};

struct History {
  struct Finding {
    std::string folder;
    std::string cell;
  };

  double threshold;
  std::vector<MachineHistory> machines;

  /// A confirmed step up or a failure that still stands, which fewer than `runs` later runs of its
  /// cell follow, on any machine.
  std::optional<Finding> recent_finding(std::size_t runs) const;
  /// That of the latest run.
  const MachineHistory& latest_machine() const;
};

/// Runs that started in the same second stay in the order given.
History history_of(std::vector<RunDigest> runs, double threshold);

}  // namespace uniqbench

// Each cell over many stored runs, for each machine apart.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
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

/// Whether another run has any cell of this one. Those of another config say nothing about it.
class RelatedTo {
 public:
  explicit RelatedTo(const RunDigest& run);
  bool operator()(const RunDigest& other) const;

 private:
  std::unordered_set<std::string_view> ids_;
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
};

struct History {
  double threshold;
  std::vector<MachineHistory> machines;

  /// A run that confirmed a step up or has a failure that still stands, and that fewer than `runs`
  /// related ones follow, on any machine. Or null.
  const RunDigest* recent_finding(std::size_t runs) const;
  /// That of the latest run.
  const MachineHistory& latest_machine() const;
};

/// Runs that started in the same second stay in the order given.
History history_of(std::vector<RunDigest> runs, double threshold);

}  // namespace uniqbench

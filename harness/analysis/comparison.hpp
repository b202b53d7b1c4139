// What `ab` and `compare` find. docs/regressions.md describes the verdicts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/explanation.hpp"
#include "analysis/sign_test.hpp"
#include "store/cell.hpp"
#include "store/differences.hpp"

namespace uniqbench {

/// Ordered from worst to best. The last three are for cells that were not compared.
enum class Verdict : std::uint8_t {
  failed,
  slower,
  larger,
  inconclusive,
  faster,
  smaller,
  same,
  added,    ///< Only the candidate has a time.
  removed,  ///< Only the baseline has the cell, and the user allows that.
  skipped,
};
template <>
inline constexpr std::array names<Verdict>{"failed",  "slower",  "larger", "inconclusive",
                                           "faster",  "smaller", "same",   "added",
                                           "removed", "skipped"};

/// The `reason` of a cell that was timed on both sides, but too few times for an interval.
inline constexpr std::string_view too_few_rounds = "too few rounds";

/// The smallest changes that get a verdict.
struct Thresholds {
  double time = 0.05;
  // A change of memory must exceed both the share and the bytes.
  double memory = 0.10;
  std::uint64_t memory_bytes = std::uint64_t{1} << 20;
};

/// How much the time or the memory changed from the baseline to the candidate.
struct Change {
  Interval interval{};   ///< For time, of the logarithm of the ratio. For memory, of bytes.
  double threshold = 0;  ///< In the same unit.

  bool is_bounded() const;
  /// `more` and `less` are the verdicts to give for a rise and for a fall.
  Verdict verdict(Verdict more, Verdict less) const;
  /// Whether neither threshold lies inside the interval, so that more rounds would hardly change
  /// the verdict.
  bool is_settled() const;
};

Change time_change(const Interval& log_ratio, const Thresholds& thresholds);
Change memory_change(const Interval& bytes, double baseline_bytes, const Thresholds& thresholds);

struct ComparedCell {
  Cell baseline;
  Cell candidate;
  Verdict verdict = Verdict::skipped;  ///< Of the time, if both sides have one.
  std::string reason{};
  // Each is set only if it was measured on both sides.
  std::optional<Change> time{};
  std::optional<Change> memory{};
  std::optional<Explanation> explanation{};  ///< Only for a finding, and only with --explain.

  std::optional<Verdict> memory_verdict() const;
  /// The worse of the two verdicts.
  Verdict overall() const;
  /// Whether the cell failed, is slower or is larger. With `strict`, a cell also fails if it is
  /// inconclusive, or if it could not be compared because the baseline failed.
  bool fails(bool strict) const;
  bool fails_on_both_sides() const;

  void set_changes(const Change& of_time, const std::optional<Change>& of_memory);
};

/// Gives the verdict that follows from the two statuses alone. If both are ok, that is
/// `inconclusive`.
ComparedCell compare_statuses(Cell baseline, Cell candidate);

struct Comparison {
  std::string name{};  ///< Of the config.
  bool paired = true;
  // For people: each side's program or folder with its commit, and where they ran.
  std::string baseline{};
  std::string candidate{};
  std::string machine{};
  std::string command{};  ///< The command line that repeats the comparison.
  Thresholds thresholds{};
  bool strict = false;
  std::vector<Difference> differences{};
  std::vector<ComparedCell> cells{};
  /// Reasons why the comparison cannot pass, even if no cell fails.
  std::vector<std::string> problems{};
  std::vector<std::string> notes{};

  /// The number of cells with this overall verdict.
  std::size_t count(Verdict verdict) const;
  /// Adds the problems that its cells show. `advice` says how to get more rounds.
  void note_problems(const std::string& advice);
  int exit_code() const;
};

}  // namespace uniqbench

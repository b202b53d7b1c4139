// Which backend to use, from the cells of a run. docs/choosing.md describes the rules.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/sign_test.hpp"
#include "analysis/standings.hpp"

namespace uniqbench {

/// How many times as long one backend takes as another, from their rounds in pairs.
struct Margin {
  Interval ratio;
  double confidence = 0;  ///< 0 without an interval, if the rounds are too few or do not pair up.
};

/// For one workload and request. Its pointers are into the cells that it was made from.
struct Decision {
  const Cell* winner = nullptr;
  std::vector<const Cell*> tied{};  ///< The others that cannot be told from the fastest.
  const Cell* runner_up = nullptr;  ///< The fastest of all others.
  Margin margin{};
  const Cell* framework = nullptr;
  Margin gain{};
  std::vector<Entry> entries{};  ///< All that may be recommended, fastest first.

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

/// Why a backend has no part in some decision.
struct Omission {
  enum class Kind : std::uint8_t { failed, too_large, outpaced, unmeasured };
  Kind kind;
  std::string reason;
  std::vector<std::string> backends{};
};
template <>
inline constexpr std::array names<Omission::Kind>{"failed", "too_large", "outpaced", "unmeasured"};

struct Wishes {
  std::uint64_t max_memory = 0;  ///< 0 is any.
  /// The user's framework, and then what may stand in for it.
  std::vector<std::string> frameworks{};
  /// Those that may be recommended. Empty means all.
  std::set<std::string> backends{};
};

struct Recommendation {
  std::vector<Decision> decisions{};
  /// Workloads for which nothing can be recommended, though something ran.
  std::vector<const Cell*> undecided{};
  /// Of the backends that took the most workloads, best first by their means.
  std::vector<Standing> standings{};
  std::vector<Crossover> crossovers{};
  std::vector<Omission> omissions{};

  /// These need a decision. Among ties they prefer `auto`.
  const Standing& best_by_mean() const;
  const Standing& best_by_worst() const;
  /// For all the workloads.
  std::string winner() const;
};

/// It decides the `contests`, which are among those of the `run`. A backend that was wrong or
/// crashed anywhere in the run is never recommended.
Recommendation recommend(const std::vector<Cell>& run, const std::vector<Contest>& contests,
                         const Wishes& wishes);

}  // namespace uniqbench

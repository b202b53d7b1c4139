// Fits the rules of a uniq::Policy to a recommendation's decisions.
//
// It grows a decision tree. Each node takes the split that saves the most time, measured as a sum
// of logarithms, and a branch that saves too little is pruned. The leaves, left to right, are the
// rules.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/recommendation.hpp"

namespace uniqbench {

/// The properties of a call that a policy can test.
enum class Feature : std::uint8_t { dtype, order, threads, size, distinct, duplicates };
template <>
inline constexpr std::array names<Feature>{
    "dtype", "order", "threads", "size", "estimated_distinct", "estimated_duplicates"};

struct Features {
  std::array<double, names<Feature>.size()> values{};
  double operator[](Feature feature) const { return values.at(static_cast<std::size_t>(feature)); }
};

/// For the dtype and the order, it tests `feature == value`. For the others, `feature <= value`.
struct Condition {
  Feature feature;
  double value;

  bool operator==(const Condition&) const = default;
  bool is_equality() const { return feature == Feature::dtype || feature == Feature::order; }
  bool holds(const Features& features) const {
    return is_equality() ? features[feature] == value : features[feature] <= value;
  }
};

/// The first rule whose conditions all hold decides.
struct Rule {
  std::vector<Condition> conditions;
  std::string backend;
};

struct FittedPolicy {
  std::vector<Rule> rules;
  std::vector<Features> measured;
  std::size_t workloads = 0;
  /// The time against the best backend, as a geometric mean, on workloads that were held out of the
  /// fit. Empty with fewer than `least_held_out` workloads.
  std::optional<double> held_out{};
  std::optional<double> held_out_without_auto{};

  static constexpr std::size_t least_held_out = 5;
};

/// The policy chooses among `backends`. It is fitted to the decisions on flat numbers in host
/// memory, and the result is empty if there are none. `cores` is what "all threads" meant.
std::optional<FittedPolicy> fit_policy(const std::vector<Decision>& decisions,
                                       const std::vector<std::string>& backends, unsigned cores);

}  // namespace uniqbench

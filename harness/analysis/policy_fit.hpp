// From decisions to the rules of a uniq::Policy.
//
// A tree is grown by the split that saves the most time, as a sum of logarithms, and a branch that
// saves too little is cut again. Its leaves, left to right, are the rules.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/recommendation.hpp"

namespace uniqbench {

/// What a policy knows of a call.
enum class Fact : std::uint8_t { dtype, order, threads, size, distinct, duplicates };
template <>
inline constexpr std::array names<Fact>{
    "dtype", "order", "threads", "size", "estimated_distinct", "estimated_duplicates"};

struct Facts {
  std::array<double, names<Fact>.size()> values{};
  double operator[](Fact fact) const { return values.at(static_cast<std::size_t>(fact)); }
};

/// A dtype or an order equals the value. Any other fact is at most the value.
struct Condition {
  Fact fact;
  double value;

  bool operator==(const Condition&) const = default;
  bool is_equality() const { return fact == Fact::dtype || fact == Fact::order; }
  bool holds(const Facts& facts) const {
    return is_equality() ? facts[fact] == value : facts[fact] <= value;
  }
};

/// The first rule whose conditions all hold decides.
struct Rule {
  std::vector<Condition> conditions;
  std::string backend;
};

struct FittedPolicy {
  std::vector<Rule> rules;
  std::vector<Facts> measured;
  std::size_t workloads = 0;
  /// The time against the best backend, as a geometric mean, on workloads that were held out of the
  /// fit. It needs `least_held_out` workloads.
  std::optional<double> held_out{};
  std::optional<double> held_out_without_auto{};

  static constexpr std::size_t least_held_out = 5;
};

/// It chooses among `backends`, for the decisions on flat numbers in host memory. Nothing if there
/// are none. `cores` is what "all threads" meant.
std::optional<FittedPolicy> fit_policy(const std::vector<Decision>& decisions,
                                       const std::vector<std::string>& backends, unsigned cores);

}  // namespace uniqbench

#include "analysis/run_noise.hpp"

#include <algorithm>
#include <cmath>

#include "model/quantile.hpp"

namespace uniqbench {
namespace {

/// A burst of load can slow a backend and miss the floor of the same scenario. So every cell also
/// allows for the noise of the other scenarios' floors, at this quantile.
constexpr double shared_quantile = 0.8;

std::map<std::string, std::vector<double>> floors_of(const std::vector<Cell>& cells) {
  std::map<std::string, std::vector<double>> floors;
  for (const Cell& cell : cells) {
    if (!cell.floor_ns) continue;
    floors[cell.scenario_id()] =
        cell.floor_samples_ns.empty() ? std::vector{*cell.floor_ns} : cell.floor_samples_ns;
  }
  return floors;
}

}  // namespace

Interval log_ratio_of(const std::vector<double>& before, const std::vector<double>& after) {
  const auto at = [&](double share) {
    return std::log(quantile(after, share) / quantile(before, 1 - share));
  };
  return {at(0.5), at(0.25), at(0.75)};
}

RunNoise::RunNoise(const std::vector<Cell>& baseline, const std::vector<Cell>& candidate) {
  const auto later = floors_of(candidate);
  std::vector<double> moves;
  for (const auto& [scenario, before] : floors_of(baseline)) {
    const auto after = later.find(scenario);
    if (after == later.end()) continue;
    const Interval move = log_ratio_of(before, after->second);
    moves.push_back(by_scenario_[scenario] = std::max(-move.low, move.high));
  }
  if (!moves.empty()) shared_ = quantile(moves, shared_quantile);
}

std::optional<double> RunNoise::of(const Cell& cell) const {
  const auto own = by_scenario_.find(cell.scenario_id());
  if (own == by_scenario_.end()) return std::nullopt;
  return std::max(own->second, shared_);
}

}  // namespace uniqbench

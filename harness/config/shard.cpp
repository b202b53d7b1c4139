#include "config/shard.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <map>
#include <queue>
#include <utility>

#include "config/sweep.hpp"
#include "workload/generated/generate.hpp"
#include "workload/load.hpp"

namespace uniqbench {
namespace {

// A model of a typical backend's cost, in microseconds. It uses whole numbers, so that rounding
// cannot make two machines split a plan differently.
constexpr std::uint64_t start_worker_us = 10'000;
/// A call costs about 8 ns for each key and each bit of the number of groups, as its caches fill.
constexpr std::uint64_t key_bits_per_us = 125;
/// In each round, a backend's worker checks every input twice and then times at least two calls.
constexpr std::uint64_t passes = 2;

/// The scenarios of one workload, which stay together.
struct Bundle {
  double cost = 0;  ///< A sum of whole numbers, which could overflow an integer.
  std::vector<std::size_t> positions{};
};

/// The cost of one round of the scenario.
std::uint64_t cost_of(const Scenario& scenario, const Plan& plan) {
  const auto* spec = std::get_if<Generated>(&scenario.workload);
  if (spec != nullptr && why_impossible(*spec)) return 1;
  const WorkloadEstimate keys = estimate_workload(scenario.workload);
  const std::uint64_t words =
      std::min<std::uint64_t>(keys.size * ((keys.item_bytes + 7) / 8), max_size);
  const std::uint64_t call = words * std::bit_width(keys.distinct + 1) / key_bits_per_us;
  const auto loop = static_cast<std::uint64_t>(plan.method.round_seconds * 1e6);
  const std::uint64_t turn = start_worker_us + passes * (keys.inputs * call + std::max(loop, call));
  const auto asked = [&](const std::string& backend) { return scenario.asks_for(backend); };
  return turn * (1 + std::ranges::count_if(plan.backends, asked));  // The 1 is for the oracle.
}

std::vector<Bundle> bundles_by_keys(const Plan& plan) {
  std::vector<Bundle> bundles;
  std::map<std::string, std::size_t> index_of;
  for (std::size_t position = 0; position < plan.scenarios.size(); ++position) {
    const Scenario& scenario = plan.scenarios[position];
    const auto [entry, added] =
        index_of.try_emplace(workload_id(scenario.workload), bundles.size());
    Bundle& bundle = added ? bundles.emplace_back() : bundles[entry->second];
    bundle.cost += static_cast<double>(cost_of(scenario, plan));
    bundle.positions.push_back(position);
  }
  return bundles;
}

}  // namespace

Shard parse_shard(const std::string& text) {
  const std::size_t slash = text.find('/');
  if (slash != std::string::npos) {
    const auto index = parse_count(text.substr(0, slash));
    const auto count = parse_count(text.substr(slash + 1));
    if (index && count && *index < *count && *count <= max_scenarios) return {*index, *count};
  }
  throw InputError(
      fmt::format("'{}' is not allowed; expected I/N, with I from 0 to N - 1 and N up to {}", text,
                  with_commas(max_scenarios)));
}

std::vector<std::size_t> positions_of(Shard shard, const Plan& plan) {
  // Longest-processing-time scheduling: the costliest bundle left goes to the least loaded shard.
  std::vector<Bundle> bundles = bundles_by_keys(plan);
  std::ranges::stable_sort(bundles, std::greater{}, &Bundle::cost);
  using Load = std::pair<double, std::size_t>;
  std::priority_queue<Load, std::vector<Load>, std::greater<>> loads;
  for (std::size_t index = 0; index < shard.count; ++index) loads.emplace(0, index);
  std::vector<std::size_t> positions;
  for (const Bundle& bundle : bundles) {
    const auto [load, index] = loads.top();
    loads.pop();
    loads.emplace(load + bundle.cost, index);
    if (index == shard.index) std::ranges::copy(bundle.positions, std::back_inserter(positions));
  }
  std::ranges::sort(positions);
  return positions;
}

}  // namespace uniqbench

#include "engine/estimate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/rounds.hpp"
#include "model/blocks.hpp"
#include "os/system.hpp"
#include "workload/generated/generate.hpp"
#include "workload/load.hpp"

namespace uniqbench {
namespace {

constexpr std::size_t probe_size = std::size_t{1} << 16;
constexpr std::size_t probe_few = 100;
constexpr Limits probe_limits{.seconds = 5};
constexpr double probe_seconds = 0.005;

constexpr double start_worker_seconds = 0.01;
/// The warm-up and the timed loop together take about this many times `round_seconds`.
constexpr double loop_share = 1.5;
/// Cache misses add this share of the time whenever the groups grow tenfold beyond the probe's
/// size.
constexpr double slowdown_per_decade = 1;

/// The harness's own nanoseconds for each key.
struct HostWork {
  double prepare;  ///< To generate the key and the oracle's answer for it.
  double check;    ///< In each round, to copy the key and to check its outputs.
};

/// A large input misses the cache, the more so the more of its keys are distinct. Part of its work
/// runs on all cores. The numbers are fitted to runs of 2^23 keys on one core and on two.
HostWork host_work(const WorkloadEstimate& extent) {
  if (extent.size <= block_size) return {250, 20};
  const double distinct = static_cast<double>(extent.distinct) / static_cast<double>(extent.size);
  const auto cores = static_cast<double>(usable_cores());
  return {120 + 150 * distinct + (120 + 100 * distinct) / cores,
          17 + (35 + 200 * distinct) / cores};
}

}  // namespace

std::vector<std::string> runnable_backends(const Plan& plan, const Capabilities& capabilities,
                                           const Scenario& scenario) {
  std::vector<std::string> names = plan.backends;
  std::erase_if(names, [&](const std::string& name) {
    return why_not_runnable(capabilities, name, scenario).has_value();
  });
  if (!names.empty() && why_not_loadable(scenario.workload)) names.clear();
  return names;
}

std::uint64_t memory_needed(const Scenario& scenario) {
  const WorkloadEstimate extent = estimate_workload(scenario.workload);
  const std::size_t width = extent.item_bytes;
  // Three copies of the input, and of the inverse: the reference's, the shared outputs' and the
  // worker's. The oracle's sort needs a little more than those before they exist.
  const std::size_t numbers =
      extent.dtype == uniq::DType::string ? 2 : width / uniq::size_of(extent.dtype);
  const std::size_t per_key = std::max<std::size_t>(3 * width + 24, width + 32 * numbers);
  const std::size_t per_group = 2 * width + 48;
  const uniq::Options& options = scenario.settings.options;
  const std::size_t positions = options.positions ? 24 : 0;
  const std::size_t groups = extent.distinct + options.size.value_or(0) + extent.segments;
  return extent.inputs * (extent.size * (per_key + positions) + groups * per_group);
}

void TimeEstimate::calibrate(const StartWorker& start_worker) {
  const Inputs few = generate({.size = probe_size, .distinct = probe_few}, plan_.seed);
  const Inputs many = generate({.size = probe_size, .distinct = probe_size}, plan_.seed);
  const AnswerChecker few_checker(few, {});
  const AnswerChecker many_checker(many, {});
  for (const std::string& backend : plan_.backends) {
    const Capabilities::Entry& entry = capabilities_.find(backend);
    if (entry.device == uniq::Device::cuda) {
      // CUDA is slow to start, and its calls are short beside the checks of their answers.
      speeds_[backend] = {0.1, 0.1};
      continue;
    }
    if (entry.in_python || !entry.unavailable.empty()) continue;  // Python is slow to start too.
    try {
      const auto worker = start_worker(entry.worker, probe_limits, plan_.seed);
      const auto ns_per_key = [&](const AnswerChecker& checker) {
        worker->load(backend, checker, Heap::warm);
        return worker->time(probe_seconds, 0).ns / probe_size;
      };
      speeds_[backend] = {ns_per_key(few_checker), ns_per_key(many_checker)};
    } catch (const CellFailure&) {
      speeds_[backend] = {};  // The run itself will say what is wrong with it.
    }
  }
}

double TimeEstimate::seconds(const Scenario& scenario) const {
  const auto backends = runnable_backends(plan_, capabilities_, scenario);
  if (backends.empty()) return 0;
  const WorkloadEstimate extent = estimate_workload(scenario.workload);
  const auto size = static_cast<double>(extent.size);
  const auto groups = static_cast<double>(extent.distinct);
  const double keys = size * static_cast<double>(extent.inputs);
  const double toward_many =
      std::clamp(std::log(groups / probe_few) / std::log(double{probe_size} / probe_few), 0.0, 1.0);
  const double misses = 1 + slowdown_per_decade * std::max(0.0, std::log10(groups / probe_size));
  const HostWork host = host_work(extent);
  const double least_loop = loop_share * plan_.method.round_seconds;

  // A kept worker is checked three times in all, and a fresh one twice in each round.
  const auto rounds = static_cast<double>(plan_.method.rounds);
  const bool kept = plan_.method.workers == WorkerLife::kept;
  const double checked_share = kept ? 1.5 / rounds : 1;
  // Fresh workers are started and checked side by side.
  const auto at_once =
      static_cast<double>(kept ? 1 : std::min<std::size_t>(usable_cores(), backends.size()));

  double round = start_worker_seconds / at_once + least_loop;  // The floor.
  for (const std::string& backend : backends) {
    const Speed speed = speeds_.contains(backend) ? speeds_.at(backend) : Speed{};
    const double ns = speed.few * std::pow(speed.many / speed.few, toward_many) * misses;
    const double untimed =
        start_worker_seconds + checked_share * keys * (2 * ns + host.check) / 1e9;
    round += untimed / at_once + std::max(least_loop, size * ns / 1e9);
  }
  return keys * host.prepare / 1e9 + rounds * round;
}

Forecast forecast_of(const Plan& plan, const Capabilities& capabilities,
                     const StartWorker& start_worker) {
  TimeEstimate estimate(plan, capabilities);
  estimate.calibrate(start_worker);
  Forecast forecast;
  for (const Scenario& scenario : plan.scenarios) {
    forecast.seconds += estimate.seconds(scenario);
    forecast.runnable_cells += runnable_backends(plan, capabilities, scenario).size();
    if (const auto failure = why_not_loadable(scenario.workload)) {
      forecast.skips.insert(failure->what());
    }
    for (const std::string& backend : plan.backends) {
      if (const auto failure = why_not_runnable(capabilities, backend, scenario)) {
        forecast.skips.insert(fmt::format("{}: {}", backend, failure->what()));
      }
    }
  }
  return forecast;
}

}  // namespace uniqbench

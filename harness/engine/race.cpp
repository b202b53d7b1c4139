#include "engine/race.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace uniqbench {
namespace {

constexpr double most_slowdown = 3;
/// A process can lose its core to another for this long, so every call is allowed this much more.
constexpr double grace_ns = 50e6;
/// A first call may also load CUDA's kernels, or a Python's modules.
constexpr double slow_start_ns = 2e9;
/// The user's own backend may compile or tune itself in its first call.
constexpr double user_setup_ns = 10e9;
/// A framework whose turn takes longer is timed only once. All its rounds would take 10 s or more.
constexpr double timed_once_ns = 0.5e9;

bool starts_slowly(const Capabilities::Entry& entry) {
  return (entry.in_python && !entry.through_package) || entry.device == uniq::Device::cuda;
}

}  // namespace

std::optional<double> TrialCalls::limit_ns(const Capabilities::Entry& entry) const {
  if (leader_.empty() || entry.name == leader_ || entry.name == race_.framework) {
    return std::nullopt;
  }
  return most_slowdown * times_ns_.at(leader_) + (starts_slowly(entry) ? slow_start_ns : grace_ns);
}

void TrialCalls::run(const Capabilities::Entry& entry, Worker& worker, Outcome& outcome) {
  worker.load(entry.name, checker_, method_.heap);
  const auto limit = limit_ns(entry);
  const bool may_set_up = limit && entry.is_own();
  auto ns = worker.time_one_call(outcome, may_set_up ? *limit + user_setup_ns : limit);
  if (may_set_up && ns && *ns > *limit) ns = worker.time_one_call(outcome, limit);
  if (!ns || (limit && *ns > *limit)) {
    throw CellFailure(Status::outpaced,
                      fmt::format("a call took over {}x the leader's time", most_slowdown));
  }
  if (entry.name == leader_) {
    times_ns_[leader_] = std::min(times_ns_[leader_], *ns);
    return;
  }
  times_ns_[entry.name] = *ns;

  const bool is_framework = entry.name == race_.framework;
  if (outcome.memory.fits(race_.max_memory) && (!is_framework || race_.framework_may_win) &&
      (leader_.empty() || *ns < times_ns_.at(leader_))) {
    worker.check(checker_, {}, "");
    leader_ = entry.name;
  } else if (is_framework && is_far_behind(*ns)) {
    worker.check(checker_, {}, "");
    // The first call was cold, and may have set the backend up.
    const double sample_ns = worker.time(method_.round_seconds, 0).ns;
    if (!is_far_behind(sample_ns)) return;
    outcome.samples_ns = {sample_ns};
    const std::size_t calls = checker_.task().calls_per_turn();
    if (calls > 1) worker.measure_memory(outcome, calls);
  }
}

bool TrialCalls::is_far_behind(double ns) const {
  return !leader_.empty() && ns > most_slowdown * times_ns_.at(leader_) &&
         ns * static_cast<double>(checker_.task().calls_per_turn()) > timed_once_ns;
}

bool TrialCalls::is_outpaced(const Capabilities::Entry& entry) const {
  const auto limit = limit_ns(entry);
  const auto time = times_ns_.find(entry.name);
  return limit && time != times_ns_.end() && time->second > *limit;
}

}  // namespace uniqbench

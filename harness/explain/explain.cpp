#include "explain/explain.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>

#include "engine/estimate.hpp"
#include "engine/process_worker.hpp"
#include "explain/perf.hpp"
#include "explain/perf_text.hpp"
#include "os/system.hpp"
#include "workload/load.hpp"

namespace uniqbench {
namespace {

using Clock = std::chrono::steady_clock;

/// Each side runs in several processes, so that the luck of one memory layout does not show as a
/// change.
constexpr std::uint64_t most_pairs = 4;
/// The sides take short turns, so that both meet the same load on the machine.
constexpr double turn_seconds = 0.01;
// The time for both sides together. 4 s give each side about 6,000 samples, which can show a change
// of 5% of a call.
constexpr double counting_seconds = 1;
constexpr double sampling_seconds = 4;

const Scenario& scenario_of(const Plan& plan, const ComparedCell& cell) {
  const std::string id = cell.candidate.id();
  return *std::ranges::find_if(plan.scenarios, [&](const Scenario& scenario) {
    return id == cell.candidate.backend + "/" + scenario.id();
  });
}

/// Workers for both sides, which have loaded one cell.
class Subjects {
 public:
  Subjects(const PairedPlan& paired, const std::string& backend, const Scenario& scenario)
      : inputs_(load(scenario.workload, paired.plan().seed)), checker_(inputs_, scenario.settings) {
    const Method& method = paired.plan().method;
    const Capabilities::Entry& entry = paired.capabilities(1).find(backend);
    flush_bytes_ = flush_bytes(paired.capabilities(1), entry, scenario.settings);
    const bool is_light = !entry.in_python && flush_bytes_ == 0 &&
                          8 * most_pairs * memory_needed(scenario) < available_memory();
    for (std::uint64_t pair = 0; pair < (is_light ? most_pairs : 1); ++pair) {
      for (const std::size_t side : {0, 1}) {
        const auto& worker = workers_.at(side).emplace_back(
            start_worker_process(paired.capabilities(side).find(backend).worker,
                                 {method.timeout_seconds, method.memory_limit}, pair));
        worker->load(backend, checker_, method.heap);
        worker->time(turn_seconds, flush_bytes_);  // As a warm-up.
      }
    }
  }

  std::vector<pid_t> processes(std::size_t side) const {
    std::vector<pid_t> ids(workers_.at(side).size());
    std::ranges::transform(workers_.at(side), ids.begin(), &Worker::process_id);
    return ids;
  }

  struct Work {
    Sides<double> calls{};
    double turns = 0;  ///< Of each side.
  };

  Work take_turns(double seconds) {
    Work work;
    const auto end = Clock::now() + std::chrono::duration<double>(seconds);
    for (std::size_t turn = 0; Clock::now() < end; ++turn, ++work.turns) {
      for (const std::size_t side : {0, 1}) {
        Worker& worker = *workers_.at(side)[turn % workers_[0].size()];
        const auto start = Clock::now();
        const Timing timing = worker.time(turn_seconds, flush_bytes_);
        const std::chrono::duration<double, std::nano> taken = Clock::now() - start;
        work.calls.at(side) +=
            timing.calls ? static_cast<double>(*timing.calls) : taken.count() / timing.ns;
      }
    }
    return work;
  }

 private:
  Inputs inputs_;
  AnswerChecker checker_;
  std::size_t flush_bytes_ = 0;
  Sides<std::vector<std::unique_ptr<Worker>>> workers_;
};

void add_hardware_counts(const Sides<std::string>& texts, const Sides<double>& calls,
                         Explanation& explanation) {
  std::vector<std::string> lacking;
  for (const HardwareCounter& counter : hardware_counters) {
    const auto before = read_count(texts[0], counter.event);
    const auto after = read_count(texts[1], counter.event);
    if (before && after) {
      explanation.counters.push_back({counter.name, {*before / calls[0], *after / calls[1]}});
    } else {
      lacking.emplace_back(counter.name);
    }
  }
  if (lacking.empty()) return;
  explanation.missing.push_back(
      fmt::format("This machine has no counters for {}.", fmt::join(lacking, ", ")));
}

/// This is apart from the sampling, which would add to the counts.
void count_events(Subjects& subjects, Explanation& explanation) {
  Sides<std::optional<AttachedPerf>> perfs;
  try {
    for (const std::size_t side : {0, 1}) {
      perfs.at(side).emplace(counting_words(), subjects.processes(side));
    }
  } catch (const PerfFailure& failure) {
    explanation.missing.push_back(
        fmt::format("There are no hardware counts, because {}.", failure.what()));
  }
  const Sides<ProcessEvents> before{events_of(subjects.processes(0)),
                                    events_of(subjects.processes(1))};
  const Subjects::Work work = subjects.take_turns(counting_seconds);
  CounterChange faults{"page faults", {}};
  CounterChange switches{"context switches", {}};
  for (const std::size_t side : {0, 1}) {
    const ProcessEvents after = events_of(subjects.processes(side));
    const double calls = work.calls.at(side);
    faults.per_call.at(side) = (after.page_faults - before.at(side).page_faults) / calls;
    // A worker sleeps once after each turn.
    const double own = after.context_switches - before.at(side).context_switches - work.turns;
    switches.per_call.at(side) = std::max(own, 0.0) / calls;
  }
  explanation.counters = {faults, switches};
  if (!perfs[0] || !perfs[1]) return;
  add_hardware_counts({perfs[0]->stop().text(), perfs[1]->stop().text()}, work.calls, explanation);
}

void sample_stacks(Subjects& subjects, const std::vector<std::string>& own_files,
                   Explanation& explanation) {
  const std::vector<pid_t> candidates = subjects.processes(1);
  std::vector<pid_t> all = subjects.processes(0);
  all.insert(all.end(), candidates.begin(), candidates.end());
  AttachedPerf perf(sampling_words(), all);
  const Subjects::Work work = subjects.take_turns(sampling_seconds);
  const std::vector<Sample> samples = read_samples(samples_text(perf.stop()), own_files);

  Sides<Profile> profiles{Profile{.ns_per_sample = sample_period_ns / work.calls[0]},
                          Profile{.ns_per_sample = sample_period_ns / work.calls[1]}};
  for (const Sample& sample : samples) {
    ++profiles.at(std::ranges::count(candidates, sample.process)).samples[sample.stack];
  }
  if (profiles[0].samples.empty() || profiles[1].samples.empty()) {
    throw PerfFailure("perf took no samples");
  }
  compare_profiles(profiles, explanation);
  if (samples.front().user_only) {
    explanation.missing.emplace_back(
        "Time in the kernel is left out (sysctl kernel.perf_event_paranoid=1 shows it).");
  }
  if (std::ranges::any_of(explanation.functions, [](const FunctionChange& function) {
        return function.name.starts_with(unnamed_code);
      })) {
    explanation.missing.emplace_back(
        "Some code has no names. Build it with -g, and do not strip it.");
  }
}

}  // namespace

Explanation explain(const PairedPlan& paired, const ComparedCell& cell) {
  const std::string& backend = cell.candidate.backend;
  Explanation explanation;
  try {
    Subjects subjects(paired, backend, scenario_of(paired.plan(), cell));
    count_events(subjects, explanation);
    const auto file_of = [&](std::size_t side) {
      const std::string& file = paired.capabilities(side).find(backend).own_file;
      return fs::weakly_canonical(file).filename().string();
    };
    sample_stacks(subjects, {file_of(0), file_of(1)}, explanation);
    if (paired.capabilities(1).find(backend).device == uniq::Device::cuda) {
      explanation.missing.emplace_back("perf sees only the host, and not the kernels on the GPU.");
    }
  } catch (const std::exception& failure) {
    explanation.missing.push_back(fmt::format("There is no profile, because {}.", failure.what()));
  }
  return explanation;
}

}  // namespace uniqbench

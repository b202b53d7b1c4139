#include "engine/paired_sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <memory>

#include "analysis/paired.hpp"
#include "engine/estimate.hpp"
#include "engine/rounds.hpp"
#include "engine/workload_record.hpp"
#include "model/quantile.hpp"
#include "os/system.hpp"
#include "workload/load.hpp"

namespace uniqbench {
namespace {

/// The keys of a scenario are kept in memory between passes if there is room. Each such scenario
/// holds three file descriptors, and a process is often limited to 1024.
constexpr std::size_t max_kept_scenarios = 200;
/// A scenario whose keys are not kept gets the rounds of so many passes each time that they are
/// loaded.
constexpr std::size_t passes_per_load = 8;

struct Keys {
  Keys(const Scenario& scenario, std::uint64_t seed)
      : inputs(load(scenario.workload, seed)), checker(inputs, scenario.settings) {}

  Inputs inputs;
  AnswerChecker checker;
};

struct PairedCell {
  std::string backend;
  Sides<PairedSamples> samples{};

  bool has_both_sides() const {
    return samples[0].outcome.status == Status::ok && samples[1].outcome.status == Status::ok;
  }
  std::size_t rounds() const { return samples[0].outcome.samples_ns.size(); }
  Change time(const PairedTest& test) const {
    return test.time(samples[0].outcome.samples_ns, samples[1].outcome.samples_ns);
  }
  std::optional<Change> memory(const PairedTest& test) const {
    if (!std::ranges::all_of(samples, &PairedSamples::has_all_peaks)) return std::nullopt;
    return test.memory(samples[0].peaks, samples[1].peaks);
  }
};

struct PairedScenario {
  const Scenario* scenario;
  WorkloadRecord record;
  std::vector<PairedCell> cells{};
  std::unique_ptr<Keys> keys{};
  bool keeps_keys = false;
};

class PairedSweep {
 public:
  PairedSweep(const Plan& plan, const Sides<Capabilities>& capabilities, const Budget& budget,
              const StartWorker& start_worker, OnProgress on_progress)
      : plan_(plan),
        capabilities_(capabilities),
        budget_(budget),
        pairs_(plan, capabilities, start_worker),
        on_progress_(std::move(on_progress)) {}

  void run(Comparison& comparison) {
    // The first round shows which cells both sides can run, whatever the budget.
    std::size_t comparable = 0;
    for (const Scenario& scenario : plan_.scenarios) {
      scenarios_.push_back(first_round(scenario));
      comparable += std::ranges::count_if(scenarios_.back().cells, &PairedCell::has_both_sides);
    }
    const PairedTest test(comparable, comparison.thresholds);
    for (bool busy = true; busy;) {
      busy = false;
      for (PairedScenario& scenario : scenarios_) busy |= add_rounds(scenario, test);
    }

    for (const PairedScenario& scenario : scenarios_) {
      for (const PairedCell& cell : scenario.cells) {
        comparison.cells.push_back(conclude(scenario, cell, test));
      }
    }
    comparison.note_problems(
        fmt::format("each needs {}, so raise --budget, or leave it out to let the screening finish",
                    test.least_rounds()));
  }

 private:
  using Clock = std::chrono::steady_clock;

  double elapsed() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  PairedScenario first_round(const Scenario& scenario) {
    PairedScenario result{&scenario, record_of(scenario.workload)};
    std::optional<CellFailure> no_keys = why_not_loadable(scenario.workload);
    const auto has_work = [&](const Capabilities& side) {
      return !runnable_backends(plan_, side, scenario).empty();
    };
    try {
      if (std::ranges::any_of(capabilities_, has_work)) load_first(result);
    } catch (const CellFailure& failure) {
      no_keys = failure;
    }
    for (const std::string& backend : plan_.backends) {
      if (!scenario.asks_for(backend)) continue;
      PairedCell& cell = result.cells.emplace_back(PairedCell{backend});
      for (std::size_t side = 0; side < cell.samples.size(); ++side) {
        const auto failure =
            no_keys ? no_keys : why_not_runnable(capabilities_.at(side), backend, scenario);
        if (failure) cell.samples.at(side).outcome = Outcome::of(*failure);
      }
      if (result.keys) add_round(result, cell);
    }
    if (!result.keeps_keys) result.keys.reset();
    return result;
  }

  void load_first(PairedScenario& scenario) {
    scenario.keys = std::make_unique<Keys>(*scenario.scenario, plan_.seed);
    scenario.record =
        record_of(scenario.scenario->workload, scenario.keys->inputs, scenario.keys->checker);
    const std::uint64_t bytes = memory_needed(*scenario.scenario);
    scenario.keeps_keys = kept_scenarios_ < max_kept_scenarios && bytes <= room_;
    if (!scenario.keeps_keys) return;
    ++kept_scenarios_;
    room_ -= bytes;
  }

  void add_round(PairedScenario& scenario, PairedCell& cell) {
    if (!scenario.keys) scenario.keys = std::make_unique<Keys>(*scenario.scenario, plan_.seed);
    pairs_.add_round(cell.backend, *scenario.scenario, scenario.keys->checker, cell.samples);
    on_progress_(std::min(1.0, elapsed() / budget_.seconds));
  }

  std::size_t rounds_for(const PairedCell& cell, const PairedTest& test) const {
    if (!cell.has_both_sides()) return 0;
    const Change time = cell.time(test);
    const Change memory = cell.memory(test).value_or(Change{});  // An empty Change is decided.
    const bool owed = !budget_.is_hard && cell.rounds() < test.rounds_owed(time, memory);
    return owed || elapsed() < budget_.seconds ? rounds_wanted(time, memory) : 0;
  }

  /// Returns whether any cell of the scenario got another round.
  bool add_rounds(PairedScenario& scenario, const PairedTest& test) {
    bool added = false;
    for (std::size_t pass = 0; pass < (scenario.keeps_keys ? 1 : passes_per_load); ++pass) {
      for (PairedCell& cell : scenario.cells) {
        for (std::size_t done = 0; done < rounds_for(cell, test); ++done) {
          add_round(scenario, cell);
          added = true;
        }
      }
    }
    if (!scenario.keeps_keys) scenario.keys.reset();
    return added;
  }

  static ComparedCell conclude(const PairedScenario& scenario, const PairedCell& cell,
                               const PairedTest& test) {
    const auto side = [&](const PairedSamples& samples) {
      Cell result{cell.backend, scenario.record, scenario.scenario->settings, samples.outcome};
      MemoryUse& memory = result.outcome.memory;
      if (samples.has_all_peaks() && memory.device_bytes > 0) {
        memory.device_bytes = std::llround(median(samples.peaks));
      } else if (samples.has_all_peaks()) {
        memory.peak_bytes = std::llround(median(samples.peaks));
      }
      return result;
    };
    ComparedCell compared = compare_statuses(side(cell.samples[0]), side(cell.samples[1]));
    if (!cell.has_both_sides()) return compared;
    compared.set_changes(cell.time(test), cell.memory(test));
    if (cell.rounds() < test.least_rounds()) compared.reason = too_few_rounds;
    return compared;
  }

  const Plan& plan_;
  const Sides<Capabilities>& capabilities_;
  Budget budget_;
  Pairs pairs_;
  OnProgress on_progress_;
  Clock::time_point start_ = Clock::now();
  std::vector<PairedScenario> scenarios_;
  /// The memory that is left for keeping keys between passes. The other three quarters are for
  /// workers.
  std::uint64_t room_ = available_memory() / 4;
  std::size_t kept_scenarios_ = 0;
};

}  // namespace

void run_paired_sweep(const Plan& plan, const Sides<Capabilities>& capabilities,
                      const Budget& budget, const StartWorker& start_worker,
                      const OnProgress& on_progress, Comparison& comparison) {
  PairedSweep(plan, capabilities, budget, start_worker, on_progress).run(comparison);
}

}  // namespace uniqbench

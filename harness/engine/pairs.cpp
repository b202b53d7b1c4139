#include "engine/pairs.hpp"

#include <algorithm>
#include <chrono>

#include "os/core_pin.hpp"
#include "workload/generated/random.hpp"

namespace uniqbench {
namespace {

/// In a round the two sides alternate so many times. The machine changes little between the two
/// timings of a turn, and taking the median of their ratios ignores the turns in which it did. A
/// turn then takes about 1 ms, so on a busy machine most turns end before the scheduler cuts in.
constexpr std::size_t turns_per_round = 21;
/// Slow calls get fewer turns, once these have taken so many times `round_seconds`.
constexpr double most_overrun = 20;
/// Checking the answers costs about as much as timing them, so only every third round does it. The
/// rounds that every cell gets still hold as many checks as a cell of `run` has.
constexpr std::size_t rounds_per_check = 3;

using Workers = Sides<std::unique_ptr<Worker>>;

class Round {
 public:
  Round(Workers& workers, Sides<PairedSamples>& samples, std::size_t first)
      : workers_(workers), samples_(samples), first_(first) {}

  /// Calls `act(side, worker)` for each side that is still ok.
  template <class Act>
  void in_turn(const Act& act) {
    for (const std::size_t side : {first_, 1 - first_}) {
      if (samples_.at(side).outcome.status != Status::ok) continue;
      try {
        act(side, workers_.at(side));
      } catch (const CellFailure& failure) {
        samples_.at(side) = {Outcome::of(failure)};
        if (is_finding(failure.status)) workers_.at(side).reset();
      }
    }
  }

  /// The two times of the turn whose ratio is the median.
  Sides<double> time(double seconds, std::size_t flush_bytes, bool on_one_core) {
    std::vector<pid_t> pinned;
    if (on_one_core) {
      in_turn([&](std::size_t, auto& worker) { pinned.push_back(worker->process_id()); });
    }
    const CorePin pin(pinned);

    using Clock = std::chrono::steady_clock;
    const auto deadline = Clock::now() + std::chrono::duration<double>(most_overrun * seconds);
    std::vector<Sides<double>> turns;
    while (turns.size() % 2 == 0 || (turns.size() < turns_per_round && Clock::now() < deadline)) {
      Sides<double>& turn = turns.emplace_back(Sides<double>{1, 1});
      in_turn([&](std::size_t side, auto& worker) {
        turn.at(side) = worker->time(seconds / turns_per_round, flush_bytes).ns;
      });
    }
    std::ranges::sort(turns, {}, [](const Sides<double>& turn) { return turn[1] / turn[0]; });
    return turns[turns.size() / 2];
  }

 private:
  Workers& workers_;
  Sides<PairedSamples>& samples_;
  std::size_t first_;
};

}  // namespace

std::size_t first_side(std::uint64_t seed, const std::string& cell, std::size_t round) {
  return (Random(seed).split(cell).split(round / 2).below(2) + round) % 2;
}

void Pairs::add_round(const std::string& backend, const Scenario& scenario, AnswerChecker& checker,
                      Sides<PairedSamples>& samples) {
  const Method& method = plan_.method;
  const std::string cell = backend + "/" + scenario.id();
  const std::size_t number = samples[0].outcome.samples_ns.size();
  const Capabilities::Entry& entry = capabilities_[1].find(backend);
  const WorkerKey key = worker_key(entry, scenario.settings);
  if (pairs_[key].served.contains(cell)) pairs_.erase(key);
  WorkerPair& pair = pairs_[key];
  pair.served.insert(cell);
  Round round(pair.workers, samples, first_side(plan_.seed, cell, number));

  // Both start at once, and neither is timed until both have loaded.
  round.in_turn([&](std::size_t side, auto& worker) {
    if (worker) return;
    worker = start_worker_(capabilities_.at(side).find(backend).worker,
                           Limits{method.timeout_seconds, method.memory_limit},
                           Random(plan_.seed).split(cell).split("workers").split(number).next());
  });
  round.in_turn([&](std::size_t side, auto& worker) {
    worker->load(backend, checker, method.heap);
    worker->measure_memory(samples.at(side).outcome, 1);
    if (number == 0) worker->check(checker, {}, "");
  });
  // Two cores of a shared machine often differ in speed by a tenth, for longer than a round.
  const bool on_one_core = scenario.settings.options.threads == 1;
  const Sides<double> times = round.time(
      method.round_seconds, flush_bytes(capabilities_[1], entry, scenario.settings), on_one_core);
  round.in_turn([&](std::size_t side, auto& worker) {
    if (number % rounds_per_check == 0) worker->check(checker, {}, after_timing);
    if (number == 0) worker->check(checker, {.as_timed = true}, in_timed_buffers);
    worker->unload();
    PairedSamples& own = samples.at(side);
    own.outcome.samples_ns.push_back(times.at(side));
    if (const auto peak = own.outcome.memory.headline()) {
      own.peaks.push_back(static_cast<double>(*peak));
    }
  });
  if (!is_kept(entry, method)) pairs_.erase(key);
}

}  // namespace uniqbench

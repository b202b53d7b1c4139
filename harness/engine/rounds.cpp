#include "engine/rounds.hpp"

#include <algorithm>
#include <atomic>
#include <future>

#include "engine/estimate.hpp"
#include "engine/race.hpp"
#include "os/system.hpp"
#include "workload/load.hpp"

namespace uniqbench {

/// In a race the user's framework must finish, however slow it is, to give the gain over it.
constexpr double framework_seconds = 7 * 24 * 3600;

namespace {

/// The workers of a batch are alive together, and may take this share of the available memory.
constexpr std::uint64_t batch_memory_divisor = 16;
/// With more turns than cores, a core that finishes early finds another turn to prepare.
constexpr std::size_t turns_per_core = 8;

std::size_t batch_size(const Scenario& scenario) {
  if (usable_cores() == 1) return 1;
  const std::uint64_t fitting =
      available_memory() / batch_memory_divisor / (memory_needed(scenario) + 1);
  return std::clamp<std::size_t>(fitting, 1, turns_per_core * usable_cores());
}

/// A kept worker stays with the checker that it was loaded with, and a GPU has its own memory. A
/// plugin's threads may go on spinning after its call, as OpenMP's do, and would slow its rivals.
bool can_share_batch(const Capabilities::Entry& entry, const Method& method, const Task& task) {
  return !is_kept(entry, method) && !entry.is_own() && entry.device == uniq::Device::cpu &&
         task.settings.residency == uniq::Memory::host;
}

/// Calls `act` on each item. The threads have ended when it returns, so none disturbs a timing.
template <class Item, class Act>
void on_all_cores(const std::vector<Item>& items, const Act& act) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < items.size(); i = next++) act(items[i]);
  };
  std::vector<std::future<void>> others;
  while (others.size() + 1 < std::min<std::size_t>(usable_cores(), items.size())) {
    others.push_back(std::async(std::launch::async, work));
  }
  work();
  for (auto& other : others) other.get();
}

}  // namespace

std::optional<CellFailure> why_not_runnable(const Capabilities& capabilities,
                                            const std::string& backend, const Scenario& scenario) {
  if (!scenario.asks_for(backend)) {
    return CellFailure(Status::unsupported, "its sweep names other backends");
  }
  // With an axis, only the worker knows how many elements there are, unless they are generated.
  const bool flat_count =
      !scenario.settings.options.axis ||
      (std::holds_alternative<Generated>(scenario.workload) && scenario.settings.options.axis == 0);
  if (const auto beyond =
          why_beyond_indices(estimate_workload(scenario.workload).size, scenario.settings.options);
      beyond && flat_count) {
    return CellFailure(Status::unsupported, *beyond);
  }
  const uniq::Options& options = scenario.settings.options;
  const bool is_new = estimate_workload(scenario.workload).segments > 0 || options.positions ||
                      options.size || options.fill_value || options.pad_with_first;
  if (is_new && !capabilities.knows_segments && !capabilities.find(backend).in_python) {
    return CellFailure(Status::unsupported, "this build has no segments, positions or fixed sizes");
  }
  const std::string& reason = capabilities.find(backend).unavailable;
  if (!reason.empty()) return CellFailure(Status::unavailable, reason);
  if (scenario.settings.residency == uniq::Memory::device && !capabilities.gpu.available) {
    return CellFailure(Status::unavailable,
                       "keys cannot lie on the device: " + capabilities.gpu.reason);
  }
  return std::nullopt;
}

bool is_kept(const Capabilities::Entry& entry, const Method& method) {
  return entry.in_python || method.workers == WorkerLife::kept;
}

WorkerKey worker_key(const Capabilities::Entry& entry, const CallSettings& settings) {
  if (entry.through_package) return {"the package", 0};
  return {entry.name, entry.fixes_threads ? settings.options.threads : 0};
}

std::size_t flush_bytes(const Capabilities& capabilities, const Capabilities::Entry& entry,
                        const CallSettings& settings) {
  const bool on_device =
      entry.device == uniq::Device::cuda || settings.residency == uniq::Memory::device;
  // The cache does not evict in strict order, so writing just its size would leave some old lines.
  return on_device ? 2 * capabilities.gpu.l2_bytes : 0;
}

Measurements Rounds::run(const Scenario& scenario, AnswerChecker& checker,
                         const OnProgress& on_progress) {
  const std::size_t rounds = plan_.method.rounds;
  const std::size_t count = plan_.backends.size();
  Measurements result;
  for (const std::string& backend : plan_.backends) {
    const auto failure = why_not_runnable(capabilities_, backend, scenario);
    result.backends.push_back(failure ? Outcome::of(*failure) : Outcome{});
  }

  if (plan_.method.race) run_trial_calls(checker, result.backends);
  std::vector<bool> is_done(count);
  for (std::size_t i = 0; i < count; ++i) is_done[i] = !result.backends[i].samples_ns.empty();

  // Each turn of a batch needs its own place for answers.
  std::vector<AnswerChecker> checkers;
  while (checkers.size() + 1 < std::min(batch_size(scenario), count + 1)) {
    checkers.push_back(checker.another());
  }

  for (std::size_t round = 0; round < rounds; ++round) {
    std::vector<Turn> batch;
    const auto add_turn = [&](const Entry& entry, Outcome& outcome) {
      if (outcome.status != Status::ok) return;
      const bool alone = !can_share_batch(entry, plan_.method, checker.task());
      if (alone) run_batch(std::exchange(batch, {}), round);
      batch.push_back({&entry, &outcome, batch.empty() ? &checker : &checkers[batch.size() - 1]});
      if (alone || batch.size() > checkers.size()) run_batch(std::exchange(batch, {}), round);
    };
    for (std::size_t turn = 0; turn < count; ++turn) {
      const std::size_t which = (turn + round) % count;  // Each round has another backend first.
      if (is_done[which]) continue;
      add_turn(capabilities_.find(plan_.backends[which]), result.backends[which]);
      on_progress(static_cast<double>(round * count + turn + 1) /
                  static_cast<double>(rounds * count));
    }
    add_turn(floor_, result.floor);
    run_batch(batch, round);
  }
  return result;
}

void Rounds::run_batch(const std::vector<Turn>& turns, std::size_t round) {
  // A slow backend that began last would leave the other cores idle.
  const auto slowest_first = [](std::vector<Turn> sorted) {
    std::ranges::stable_sort(sorted, std::greater{}, [](const Turn& turn) {
      return turn.outcome->samples_ns.empty() ? 0 : turn.outcome->samples_ns.back();
    });
    return sorted;
  };
  // Only this thread starts workers, because a worker dies with the thread that started it.
  for (const Turn& turn : turns) start_worker(turn, round);
  on_all_cores(slowest_first(turns), [&](const Turn& turn) {
    use_worker(turn, [&](Worker& worker) { prepare(turn, worker, round); });
  });
  for (const Turn& turn : turns) {
    use_worker(turn, [&](Worker& worker) { time(turn, worker, round); });
  }
  on_all_cores(slowest_first(turns), [&](const Turn& turn) {
    use_worker(turn, [&](Worker& worker) { finish(turn, worker, round); });
    if (!is_kept(*turn.entry, plan_.method)) worker_of(turn).reset();
  });
}

std::unique_ptr<Worker>& Rounds::worker_of(const Turn& turn) {
  return workers_.at(worker_key(*turn.entry, turn.checker->task().settings));
}

void Rounds::start_worker(const Turn& turn, std::size_t round) {
  const Method& method = plan_.method;
  const bool must_finish = method.race && turn.entry->name == method.race->framework;
  const Limits limits{must_finish ? framework_seconds : method.timeout_seconds,
                      method.memory_limit};
  auto& worker = workers_[worker_key(*turn.entry, turn.checker->task().settings)];
  // Each round has another hash seed, so that one lucky layout of a table cannot decide a cell.
  // The seeds follow from the plan's, so a rerun has the same ones.
  const std::uint64_t hash_seed = plan_.seed * method.rounds + round;
  if (!worker) worker = start_worker_(turn.entry->worker, limits, hash_seed);
}

void Rounds::use_worker(const Turn& turn, const std::function<void(Worker&)>& use) {
  if (turn.outcome->status != Status::ok) return;
  try {
    use(*worker_of(turn));
  } catch (const CellFailure& failure) {
    *turn.outcome = Outcome::of(failure);
    if (is_finding(failure.status) || failure.status == Status::outpaced) worker_of(turn).reset();
  }
}

void Rounds::run_trial_calls(AnswerChecker& checker, std::vector<Outcome>& outcomes) {
  TrialCalls trial(plan_.method, checker);
  const auto give_turn = [&](std::size_t i) {
    const Entry& entry = capabilities_.find(plan_.backends[i]);
    if (outcomes[i].status != Status::ok) return;
    const Turn turn{&entry, &outcomes[i], &checker};
    start_worker(turn, 0);
    use_worker(turn, [&](Worker& worker) { trial.run(entry, worker, outcomes[i]); });
    if (!is_kept(entry, plan_.method)) worker_of(turn).reset();
  };
  for (std::size_t i = 0; i < outcomes.size(); ++i) give_turn(i);

  // A first call can be slow for another reason: the host of a virtual machine may have to fetch
  // its pages. So the leader makes a second call, and then so does each backend that is far behind.
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    if (plan_.backends[i] == trial.leader()) give_turn(i);
  }
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    const Status status = outcomes[i].status;
    if (status == Status::outpaced ||
        (status == Status::ok && trial.is_outpaced(capabilities_.find(plan_.backends[i])))) {
      outcomes[i] = {};
      give_turn(i);
    }
  }
}

/// The package's worker is kept, but it serves several backends, and has loaded another since this
/// one's last turn.
bool Rounds::loads_each_turn(const Entry& entry) const {
  return !is_kept(entry, plan_.method) || entry.through_package;
}

void Rounds::prepare(const Turn& turn, Worker& worker, std::size_t round) const {
  const Method& method = plan_.method;
  AnswerChecker& checker = *turn.checker;
  if (round > 0 && !loads_each_turn(*turn.entry)) return;
  if (turn.entry == &floor_) {
    worker.load_floor(checker, method.heap);
    return;
  }
  worker.load(turn.entry->name, checker, method.heap);
  const std::size_t calls = checker.task().calls_per_turn();
  if (round + 1 == method.rounds && !is_kept(*turn.entry, method)) {
    worker.measure_memory(*turn.outcome, calls);
  }
  // Every input is checked after the timing. Later rounds check only the warm-up before it.
  worker.check(checker, {.inputs = round == 0 ? std::nullopt : std::optional(calls)}, "");
}

void Rounds::time(const Turn& turn, Worker& worker, std::size_t round) const {
  const Method& method = plan_.method;
  const Task& task = turn.checker->task();
  turn.outcome->samples_ns.push_back(
      worker.time(method.round_seconds, flush_bytes(capabilities_, *turn.entry, task.settings)).ns);
  if (task.is_stream && round + 1 == method.rounds && turn.entry != &floor_) {
    turn.outcome->calls =
        worker.time_each_call(static_cast<double>(method.rounds) * method.round_seconds);
  }
}

void Rounds::finish(const Turn& turn, Worker& worker, std::size_t round) const {
  AnswerChecker& checker = *turn.checker;
  const bool is_backend = turn.entry != &floor_;
  if (round + 1 < plan_.method.rounds) {
    if (is_backend && loads_each_turn(*turn.entry)) {
      worker.check(checker, {.timed_call_will_do = true}, after_timing);
    }
    return;
  }
  if (is_backend) {
    worker.check(checker, {.as_timed = true, .timed_call_will_do = true}, in_timed_buffers);
    worker.check(checker, {}, after_timing);
  }
  if (!is_kept(*turn.entry, plan_.method)) return;
  // A kept worker is measured last, when its library has set itself up.
  if (is_backend) worker.measure_memory(*turn.outcome, checker.task().calls_per_turn());
  worker.unload();
}

}  // namespace uniqbench

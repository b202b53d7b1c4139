// Measuring one scenario of a plan. The backends take turns, round after round, so that a slow
// minute of the machine falls on all of them alike.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "config/plan.hpp"
#include "engine/answer_checker.hpp"
#include "engine/capabilities.hpp"
#include "engine/worker.hpp"
#include "model/outcome.hpp"

namespace uniqbench {

struct Measurements {
  std::vector<Outcome> backends;  ///< In the plan's order.
  Outcome floor;
};

/// Why a backend cannot run a scenario on this machine, if that is known without loading the keys.
std::optional<CellFailure> why_not_runnable(const Capabilities& capabilities,
                                            const std::string& backend, const Scenario& scenario);

/// Whether one worker serves all the turns of a backend. Python's workers always do, because they
/// take seconds to start. Other backends get a new worker for each turn, unless the method says so.
bool is_kept(const Capabilities::Entry& entry, const Method& method);

/// Turns with the same key can share a kept worker. The key is the backend, and also the number of
/// threads if the backend's process cannot change that.
using WorkerKey = std::pair<std::string, unsigned>;
WorkerKey worker_key(const Capabilities::Entry& entry, const CallSettings& settings);

/// How much to write before each timed call to empty the GPU's L2 cache. It is 0 on the host.
std::size_t flush_bytes(const Capabilities& capabilities, const Capabilities::Entry& entry,
                        const CallSettings& settings);

/// It holds the kept workers from one scenario to the next. A worker whose backend fails is
/// replaced.
class Rounds {
 public:
  Rounds(const Plan& plan, const Capabilities& capabilities, StartWorker start_worker)
      : plan_(plan), capabilities_(capabilities), start_worker_(std::move(start_worker)) {}

  /// `on_progress` is called between turns, and never while a backend is timed.
  Measurements run(const Scenario& scenario, AnswerChecker& checker, const OnProgress& on_progress);

 private:
  using Entry = Capabilities::Entry;

  /// One backend's part in one round.
  struct Turn {
    const Entry* entry;
    Outcome* outcome;
    AnswerChecker* checker;
  };

  void run_trial_calls(AnswerChecker& checker, std::vector<Outcome>& outcomes);
  /// Prepares the turns on all cores, times one after the other, and finishes them on all cores.
  void run_batch(const std::vector<Turn>& turns, std::size_t round);
  void prepare(const Turn& turn, Worker& worker, std::size_t round) const;
  void time(const Turn& turn, Worker& worker, std::size_t round) const;
  void finish(const Turn& turn, Worker& worker, std::size_t round) const;
  bool loads_each_turn(const Entry& entry) const;

  std::unique_ptr<Worker>& worker_of(const Turn& turn);
  /// Starts the turn's worker, unless a kept one is running.
  void start_worker(const Turn& turn, std::size_t round);
  /// Gives `use` the worker, unless the cell has failed. A failure replaces all that was measured.
  void use_worker(const Turn& turn, const std::function<void(Worker&)>& use);

  const Plan& plan_;
  const Capabilities& capabilities_;
  StartWorker start_worker_;
  std::map<WorkerKey, std::unique_ptr<Worker>> workers_;
  const Entry floor_{"the floor"};
};

}  // namespace uniqbench

#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/outcome.hpp"
#include "config/plan.hpp"
#include "measure/abilities.hpp"
#include "measure/judge.hpp"
#include "measure/worker.hpp"

namespace uniqbench {

struct Measurements {
  std::vector<Outcome> backends;  ///< In the plan's order.
  Outcome floor;
};

/// Why a backend does not take a step on this machine, if that is known without loading the keys.
std::optional<CellFailure> why_not_runnable(const Abilities& abilities, const std::string& backend,
                                            const Step& step);

/// Measures a plan's backends in interleaved rounds. Each turn has a fresh process, except that
/// Python's, and all if the plan says so, are kept until they fail: they take seconds to start.
class Rounds {
 public:
  Rounds(const Plan& plan, const Abilities& abilities) : plan_(plan), abilities_(abilities) {}

  /// `on_progress` is given the share that is done, between turns.
  Measurements run(const Step& step, Judge& judge, const std::function<void(double)>& on_progress);

 private:
  using Entry = Abilities::Entry;

  bool is_kept(const Entry& entry) const;
  /// Gives `use` a worker, unless the cell has failed. A failure replaces all that was measured.
  void take_turn(const Entry& entry, Outcome& outcome, std::size_t round, const Task& task,
                 const std::function<void(Worker&)>& use);
  void time_backend(const Entry& entry, Outcome& outcome, std::size_t round, Judge& judge);
  void time_floor(Outcome& outcome, std::size_t round, const Judge& judge);
  double sample(Worker& worker, const Entry& entry, const Task& task, double seconds) const;

  const Plan& plan_;
  const Abilities& abilities_;
  /// By backend, and by the threads if it fixes them.
  std::map<std::pair<std::string, unsigned>, Worker> workers_;
};

}  // namespace uniqbench

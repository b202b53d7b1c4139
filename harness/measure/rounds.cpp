#include "measure/rounds.hpp"

namespace uniqbench {
namespace {

/// Gives `use` a fresh worker, unless the cell has failed. A failure replaces all that was
/// measured.
template <class Use>
void take_turn(Outcome& outcome, const Plan& plan, std::size_t round, Use use) {
  if (outcome.status != Status::ok) return;
  try {
    // The hash seed changes by round, so no lucky table decides a cell, and a rerun repeats it.
    Worker worker({plan.method.timeout_seconds, plan.method.memory_limit},
                  plan.seed * plan.method.rounds + round);
    use(worker);
  } catch (const CellFailure& failure) {
    outcome = Outcome::of(failure);
  }
}

}  // namespace

std::optional<CellFailure> why_not_runnable(const Abilities& abilities, const std::string& backend,
                                            const Request& request) {
  const std::string& reason = abilities.find(backend).unavailable;
  if (!reason.empty()) return CellFailure(Status::unavailable, reason);
  if (request.residency == uniq::Memory::device && !abilities.gpu.available) {
    return CellFailure(Status::unavailable,
                       "keys cannot lie on the device: " + abilities.gpu.reason);
  }
  return std::nullopt;
}

Measurements run_rounds(const Plan& plan, const Abilities& abilities, Judge& judge,
                        const std::function<void(double)>& on_progress) {
  const Method& method = plan.method;
  const std::size_t count = plan.backends.size();
  Measurements result;
  for (const std::string& backend : plan.backends) {
    const auto failure = why_not_runnable(abilities, backend, judge.task().request);
    result.backends.push_back(failure ? Outcome::of(*failure) : Outcome{});
  }

  for (std::size_t round = 0; round < method.rounds; ++round) {
    for (std::size_t turn = 0; turn < count; ++turn) {
      const std::size_t which = (turn + round) % count;  // Each round has another backend first.
      Outcome& outcome = result.backends[which];
      take_turn(outcome, plan, round, [&](Worker& worker) {
        worker.load(plan.backends[which], judge);
        worker.check(judge);  // It warms the caches and the allocator too.
        outcome.samples_ns.push_back(worker.time_call_ns(method.round_seconds));
        worker.check(judge, ", after the timed calls");
      });
      on_progress(static_cast<double>(round * count + turn + 1) /
                  static_cast<double>(method.rounds * count));
    }
    take_turn(result.floor, plan, round, [&](Worker& worker) {
      worker.load_floor(judge);
      worker.time_call_ns(method.round_seconds / 10);  // As a warm-up.
      result.floor.samples_ns.push_back(worker.time_call_ns(method.round_seconds));
    });
  }

  for (std::size_t which = 0; which < count; ++which) {
    Outcome& outcome = result.backends[which];
    take_turn(outcome, plan, 0, [&](Worker& worker) {
      worker.load(plan.backends[which], judge);
      outcome.memory = worker.measure_memory();
      worker.check_as_timed(judge);
    });
  }
  return result;
}

}  // namespace uniqbench

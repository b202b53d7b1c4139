// The start of the race that `recommend` runs. Each backend makes one trial call, and those that
// cannot win are left out of the timed rounds.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "config/plan.hpp"
#include "engine/capabilities.hpp"
#include "engine/worker.hpp"
#include "model/outcome.hpp"

namespace uniqbench {

/// The leader is the backend with the quickest call so far, among those that gave the right answer
/// within the memory allowed. Another backend is stopped once its call has taken 3x the leader's.
/// Both calls are the first of their process, so they are equally cold. A user's own backend gets
/// one more call before that, in which it may set itself up.
class TrialCalls {
 public:
  TrialCalls(const Method& method, AnswerChecker& checker)
      : method_(method), race_(method.race.value()), checker_(checker) {}

  /// Throws CellFailure if the backend fails or is outpaced. If it is the user's framework, and too
  /// slow to be worth all the rounds, it is timed once here and `outcome` gets that sample.
  void run(const Capabilities::Entry& entry, Worker& worker, Outcome& outcome);

  /// It is empty if no backend leads yet. A second call of the leader can only lower its time.
  const std::string& leader() const { return leader_; }

  /// Whether a backend that finished its call would have been stopped, had the leader run first.
  bool is_outpaced(const Capabilities::Entry& entry) const;

 private:
  std::optional<double> limit_ns(const Capabilities::Entry& entry) const;
  bool is_far_behind(double ns) const;

  const Method& method_;
  const Race& race_;
  AnswerChecker& checker_;
  std::string leader_;
  std::map<std::string, double> times_ns_;
};

}  // namespace uniqbench

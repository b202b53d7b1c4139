// Shows the progress of a sweep, and the time that is left.
#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <vector>

namespace uniqbench {

/// On standard error: a bar with the time left on a terminal, and a line for each scenario
/// elsewhere.
class Progress {
 public:
  /// The expected seconds of each scenario. As scenarios finish, the real ones correct their scale.
  explicit Progress(std::vector<double> expected);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void begin(std::size_t scenario, const std::string& label);
  /// `share` of the current scenario is done.
  void update(double share);

 private:
  double expected_done(double share) const {
    return before_scenario_ + share * expected_[scenario_];
  }
  std::string time_left(double share) const;

  std::vector<double> expected_;
  double total_;
  double before_scenario_ = 0;
  std::size_t scenario_ = 0;
  std::string label_;
  bool on_terminal_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace uniqbench

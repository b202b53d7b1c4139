// Holds other processes on one core for a while.
#pragma once

#include <sched.h>
#include <sys/types.h>

#include <utility>
#include <vector>

namespace uniqbench {

/// While it exists, the main threads of some processes run only on the core that the caller was on.
/// It leaves a process alone if the process may not use that core, or is not ours to move.
class CorePin {
 public:
  explicit CorePin(const std::vector<pid_t>& processes);
  ~CorePin();
  CorePin(const CorePin&) = delete;
  CorePin& operator=(const CorePin&) = delete;

 private:
  std::vector<std::pair<pid_t, cpu_set_t>> earlier_;
};

}  // namespace uniqbench

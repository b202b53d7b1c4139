#include "os/core_pin.hpp"

namespace uniqbench {

CorePin::CorePin(const std::vector<pid_t>& processes) {
  const int core = sched_getcpu();
  cpu_set_t one{};
  CPU_SET(core, &one);
  for (const pid_t process : processes) {
    cpu_set_t allowed{};
    // To these functions, the id 0 means the caller.
    if (process > 0 && sched_getaffinity(process, sizeof allowed, &allowed) == 0 &&
        CPU_ISSET(core, &allowed) && sched_setaffinity(process, sizeof one, &one) == 0) {
      earlier_.emplace_back(process, allowed);
    }
  }
}

CorePin::~CorePin() {
  for (const auto& [process, allowed] : earlier_) {
    sched_setaffinity(process, sizeof allowed, &allowed);
  }
}

}  // namespace uniqbench

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/outcome.hpp"
#include "measure/judge.hpp"
#include "measure/process.hpp"
#include "uniq/backend.hpp"

namespace uniqbench {

/// What a worker has on this machine. The parent asks one, so that it never initialises CUDA.
struct Abilities {
  struct Entry {
    std::string name;
    uniq::Device device;
    std::string unavailable;  ///< Why it cannot run. Empty if it can.
  };
  std::vector<Entry> backends;
  uniq::GpuInfo gpu;

  std::vector<std::string> names() const;
  const Entry& find(const std::string& name) const;
};
Abilities ask_abilities();

/// The parent's side of the protocol. After a CellFailure, the worker is of no more use.
class Worker {
 public:
  Worker(const Limits& limits, std::uint64_t hash_seed) : process_(limits, hash_seed) {}

  void load(const std::string& backend, const Judge& judge);
  void load_floor(const Judge& judge);

  /// Has every input answered and judged. `when` ends the reason of a wrong answer.
  void check(Judge& judge, const std::string& when = "");
  /// The same, for the buffers and transfers of the timed calls.
  void check_as_timed(Judge& judge);
  double time_call_ns(double seconds);
  MemoryUse measure_memory();

 private:
  void judge_op(const char* op, Judge& judge, const std::string& when);

  WorkerProcess process_;
};

}  // namespace uniqbench

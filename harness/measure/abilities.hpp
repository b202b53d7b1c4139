// What can run on this machine. The parent asks workers, so that it never initialises CUDA itself.
#pragma once

#include <string>
#include <vector>

#include "common/card.hpp"
#include "measure/process.hpp"
#include "uniq/backend.hpp"

namespace uniqbench {

/// Names the Python whose packages are offered as backends. Without it there are no peers.
inline constexpr const char* python_variable = "UNIQBENCH_PYTHON";

struct Abilities {
  struct Entry {
    std::string name;
    std::string description;
    uniq::Device device;
    std::string unavailable;  ///< Why it cannot run. Empty if it can.
    bool in_python = false;
    bool fixes_threads = false;  ///< Its process keeps the number of threads of its first call.
    std::string version{};       ///< Of a peer's package.
  };
  std::vector<Entry> backends;
  Card gpu;

  std::vector<std::string> names() const;
  const Entry& find(const std::string& name) const;
};

Abilities ask_abilities();

/// The command that starts a worker for it.
WorkerCommand worker_command(const Abilities::Entry& entry);

}  // namespace uniqbench

// The hardware and operating system that a run was measured on.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/gpu.hpp"

namespace uniqbench {

struct CpuCache {
  std::uint64_t level = 0;
  std::string type{};  ///< "Data", "Instruction" or "Unified".
  std::uint64_t bytes = 0;
};

struct Machine {
  std::string cpu{};
  // Virtual machines often hide the CPU's name, but not its family and model numbers.
  std::string cpu_family{};
  std::string cpu_model{};
  std::string architecture{};
  std::uint64_t cores = 0;
  std::uint64_t usable_cores = 0;         ///< What `"threads": "all"` meant on this machine.
  std::optional<double> cpu_quota{};      ///< In cores, if a control group set one.
  std::optional<std::string> governor{};  ///< The CPU frequency governor, if there is one.
  std::vector<CpuCache> caches{};
  std::uint64_t memory_bytes = 0;
  std::string huge_pages{};  ///< The kernel's mode for transparent huge pages.
  std::string kernel{};
  GpuProperties gpu{};  ///< `gpu.available` is false if the machine has none.
};

/// One line for the top of a table: the CPU, the cores, the huge-page mode and the GPU.
std::string describe_machine(const Machine& machine);

}  // namespace uniqbench

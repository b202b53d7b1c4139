#include "model/machine.hpp"

#include <fmt/format.h>

#include "text/text.hpp"

namespace uniqbench {

std::string describe_machine(const Machine& machine) {
  const bool has_gpu = machine.gpu.available && !machine.gpu.name.empty();
  return fmt::format("{}, {}, huge pages {}, {}", machine.cpu,
                     counted(machine.usable_cores, "core"), machine.huge_pages,
                     has_gpu ? machine.gpu.name : "no GPU");
}

}  // namespace uniqbench

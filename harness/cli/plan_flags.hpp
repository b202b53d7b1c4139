// The flags that `run` and `ab` share: the config, and the one cell of it to measure.
#pragma once

#include "cli/flag.hpp"
#include "engine/plan_checks.hpp"

namespace uniqbench {

inline Flag config_flag(PlanSelection& selection) {
  return Flag{"CONFIG", "PATH",
              "A JSON config, or the name of a shipped one, such as default, gate or like/tvm",
              into(selection.config)}
      .required();
}

inline Flag cell_flag(PlanSelection& selection) {
  return {"--cell", "ID", "Only this cell, as a failure names it", into(selection.cell)};
}

}  // namespace uniqbench

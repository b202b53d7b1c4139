// Reads what `perf script` and `perf stat` print.
#pragma once

#include <sys/types.h>

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/explanation.hpp"

namespace uniqbench {

struct Sample {
  pid_t process = 0;
  Stack stack{};           ///< It is never empty, and starts below the harness's timing loop.
  bool user_only = false;  ///< Whether perf was not allowed to take samples in the kernel.
};

/// The name of a frame whose file has no symbols starts with this.
inline constexpr std::string_view unnamed_code = "unnamed code in ";

/// `own_files` are the file names of the two sides' plugins, which count as one file.
std::vector<Sample> read_samples(const std::string& text,
                                 const std::vector<std::string>& own_files);

struct HardwareCounter {
  const char* event;
  const char* name;
};
inline constexpr std::array hardware_counters{HardwareCounter{"cycles", "cycles"},
                                              HardwareCounter{"instructions", "instructions"},
                                              HardwareCounter{"cache-misses", "cache misses"},
                                              HardwareCounter{"branch-misses", "branch misses"}};

/// Returns nothing if the machine did not count the event.
std::optional<double> read_count(const std::string& text, std::string_view event);

}  // namespace uniqbench

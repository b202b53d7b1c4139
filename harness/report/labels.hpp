// Short labels of figures, workloads and call settings, for people to read.
#pragma once

#include <string>

#include "store/cell.hpp"

namespace uniqbench {

/// Three significant digits, or more for a whole number.
std::string figure(double value);
/// "2.41 ms"
std::string time_text(double ns);
/// "+9.5%"
std::string change_text(double log_ratio);

/// "a call: median 41.0 us, 99th percentile 95.2 us"
std::string label_of(const CallTimes& calls);

/// "12.5 MiB", or "-" if it could not be measured.
std::string label_of(const MemoryUse& memory);

/// "int64 1M, 10k distinct, zipf:1.05"
std::string label_of(const WorkloadRecord& workload);

/// "first order, inverse+counts, 1 thread", and any other axis that is not at its default.
std::string label_of(const CallSettings& settings);
/// Only those other axes. Empty if they all have their defaults.
std::string unusual_axes_of(const CallSettings& settings);

}  // namespace uniqbench

// Statistics of a workload's keys, which a run stores with each cell.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace uniqbench {

/// What an input is like, beyond its size and distinct count. A field is empty if it does not
/// apply; rows have no least value, for example. For a stream, the shares and the estimate are
/// means over its calls, and the least and greatest keys are those of all calls.
struct KeyProfile {
  // Each is a share of all the keys.
  std::optional<double> top_key{};      ///< Keys equal to the most common value.
  std::optional<double> top_percent{};  ///< Keys among the most common 1% of values.
  std::optional<double> ascending{};    ///< Keys that are no less than the key before.
  // The extreme keys, as text because no one type holds every dtype. NaNs are left out.
  std::string least{};
  std::string greatest{};
  std::size_t estimated_distinct = 0;  ///< The sampled estimate that a policy would use.
};

/// How one count varies over the calls of a stream.
struct CountRange {
  std::size_t least = 0;
  double mean = 0;
  std::size_t most = 0;
};

struct StreamProfile {
  CountRange size;
  CountRange distinct;
  CountRange estimated_distinct;  ///< Zeros for rows and strings.
};

}  // namespace uniqbench

// The result of measuring one backend on one scenario: its times and memory, or why it has none.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "model/names.hpp"

namespace uniqbench {

enum class Status : std::uint8_t {
  ok,
  wrong,
  crashed,
  timeout,
  out_of_memory,
  unsupported,
  unavailable,
  outpaced
};
template <>
inline constexpr std::array names<Status>{
    "ok", "wrong", "crashed", "timeout", "out_of_memory", "unsupported", "unavailable", "outpaced"};

/// A skipped cell has no time, through no fault of the backend.
constexpr bool is_skip(Status status) {
  return status == Status::unsupported || status == Status::unavailable ||
         status == Status::outpaced;
}
/// A finding is a fault of the backend, and makes the command exit with `exit_finding`.
constexpr bool is_finding(Status status) { return status != Status::ok && !is_skip(status); }

/// Thrown when a cell cannot be measured. It ends that cell, never the run.
class CellFailure : public std::runtime_error {
 public:
  CellFailure(Status why, const std::string& reason) : std::runtime_error(reason), status(why) {}
  Status status;
};

struct MemoryUse {
  /// Host memory above the input, outputs included. Nothing if it could not be measured.
  std::optional<std::uint64_t> peak_bytes{};
  std::uint64_t scratch_bytes = 0;  ///< The workspace's peak, on the host or the device.
  std::uint64_t device_bytes = 0;   ///< Device memory above the input, outputs included.

  /// The figure that is shown and judged: the device's if the call uses it.
  std::optional<std::uint64_t> headline() const {
    return device_bytes > 0 ? device_bytes : peak_bytes;
  }
  /// A `limit` of 0 means no limit. Memory that could not be measured fits no other limit.
  bool fits(std::uint64_t limit) const {
    return limit == 0 || headline().value_or(limit + 1) <= limit;
  }
};

/// The distribution of the times of a stream's single calls.
struct CallTimes {
  double median_ns = 0;
  double p99_ns = 0;
};

/// The samples and the memory are set only if the status is `ok`.
struct Outcome {
  Status status = Status::ok;
  std::string reason{};
  std::vector<double> samples_ns{};  ///< The time of one call, in each round.
  MemoryUse memory{};
  std::string route{};  ///< The algorithm that the backend chose, if it has several.
  std::optional<CallTimes> calls{};

  static Outcome of(const CellFailure& failure) { return {failure.status, failure.what()}; }
};

}  // namespace uniqbench

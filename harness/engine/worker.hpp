// What the engine needs of a worker, and how it gets one. The program gives it worker processes
// (process_worker.hpp), and the engine's tests give it scripted workers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "engine/answer_checker.hpp"
#include "engine/process.hpp"
#include "model/heap.hpp"
#include "model/outcome.hpp"

namespace uniqbench {

// What is added to the reason when a check finds a wrong answer.
inline constexpr std::string_view after_timing = ", after the timed calls";
inline constexpr std::string_view in_timed_buffers = ", in the buffers of a timed call";

/// Calls one backend at a time, on the inputs of an AnswerChecker. Every function throws
/// CellFailure if the backend declines or fails. After a failure that is a finding, such as a crash
/// or a wrong answer, the worker must not be used again.
class Worker {
 public:
  Worker() = default;
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  virtual ~Worker() = default;

  virtual void load(const std::string& backend, const AnswerChecker& checker, Heap heap) = 0;
  /// Loads the floor in place of a backend. It only reads the input and writes the outputs.
  virtual void load_floor(const AnswerChecker& checker, Heap heap) = 0;
  virtual void unload() = 0;
  /// The process that calls the backend. It is known once the worker has loaded one.
  virtual pid_t process_id() const = 0;

  /// Gets answers from the backend as `request` says, and checks them. If one is wrong, `when` is
  /// added to the end of the reason.
  virtual void check(AnswerChecker& checker, const message::Answer& request,
                     std::string_view when) = 0;

  /// Calls the backend for about so many seconds, and returns the time of one call. If
  /// `flush_bytes` is not 0, the calls are timed by GPU events, each with a cold L2 cache.
  virtual Timing time(double seconds, std::size_t flush_bytes) = 0;
  /// Times each call of a stream by the wall clock, going through the whole stream at least once.
  virtual CallTimes time_each_call(double seconds) = 0;

  /// Fills in the route of the first call, and the peak memory of so many calls in a row.
  virtual void measure_memory(Outcome& outcome, std::size_t calls) = 0;
  /// Measures the memory of one call, and returns its time. If the call runs past `limit_ns`, it
  /// may be stopped. Nothing is then returned, and the worker must not be used again.
  virtual std::optional<double> time_one_call(Outcome& outcome, std::optional<double> limit_ns) = 0;
};

/// `hash_seed` seeds the hash function of our backends in the new worker.
using StartWorker = std::function<std::unique_ptr<Worker>(
    const WorkerCommand& command, const Limits& limits, std::uint64_t hash_seed)>;

/// Receives the share of some work that is done, from 0 to 1.
using OnProgress = std::function<void(double)>;

}  // namespace uniqbench

#include "engine/process_worker.hpp"

#include <algorithm>

#include "os/system.hpp"

namespace uniqbench {
namespace {

/// A timing can take several times as long as was asked, since untimed work may come between calls.
constexpr double loop_overrun = 10;
/// The time that a worker may spend reading /proc before and after a call.
constexpr double memory_reading_seconds = 0.1;

constexpr std::uint64_t page_bytes = 4096;
/// Each output can share its first and last page with memory that was in use before the call.
constexpr std::uint64_t shared_page_bytes = uniq::output_count * 2 * page_bytes;

/// A call takes at least the whole pages of its outputs. A reading far below that has missed an
/// allocator that keeps pages of its own, so the reading is left out.
std::optional<std::uint64_t> plausible_peak(std::optional<std::uint64_t> reading,
                                            std::uint64_t output_bytes) {
  if (!reading || *reading + shared_page_bytes < output_bytes) return std::nullopt;
  return std::max(*reading, output_bytes / page_bytes * page_bytes);
}

class ProcessWorker final : public Worker {
 public:
  ProcessWorker(const WorkerCommand& command, const Limits& limits, std::uint64_t hash_seed)
      : process_(command, limits, hash_seed) {}

  void load(const std::string& backend, const AnswerChecker& checker, Heap heap) override {
    send_load({.backend = backend}, checker, heap);
  }

  void load_floor(const AnswerChecker& checker, Heap heap) override {
    send_load({.floor_groups = checker.groups()}, checker, heap);
  }

  void unload() override { expect_ok(process_.ask(message::Unload{})); }

  void check(AnswerChecker& checker, const message::Answer& request,
             std::string_view when) override {
    checker.poison(request.inputs.value_or(checker.task().ranges.size()));
    expect_ok(process_.ask(request));
    if (auto fault = checker.find_fault()) throw CellFailure(Status::wrong, fault->append(when));
  }

  pid_t process_id() const override { return process_.server(); }

  Timing time(double seconds, std::size_t flush_bytes) override {
    return read_timing(
        process_.ask(message::Time{seconds, flush_bytes}, {}, loop_overrun * seconds));
  }

  CallTimes time_each_call(double seconds) override {
    return read_call_times(process_.ask(message::TimeEach{seconds}, {}, seconds));
  }

  void measure_memory(Outcome& outcome, std::size_t calls) override {
    ask_memory(outcome, calls, std::nullopt);
  }

  std::optional<double> time_one_call(Outcome& outcome, std::optional<double> limit_ns) override {
    return ask_memory(outcome, 1, limit_ns);
  }

 private:
  void send_load(message::Load load, const AnswerChecker& checker, Heap heap) {
    const Task& task = checker.task();
    const unsigned threads = task.settings.options.threads;
    load.dtype = task.dtype;
    load.inputs = task.ranges.size();
    load.is_stream = task.is_stream;
    load.settings = task.settings;
    load.thread_count = threads > 0 ? threads : usable_cores();
    load.heap = heap;
    load.segments = task.segments();
    if (read_heap(process_.ask(load, checker.shared_files())) != heap) {
      throw CellFailure(Status::unsupported, "this build cannot time calls on a cold heap");
    }
    output_bytes_ = task.settings.residency == uniq::Memory::host ? checker.output_bytes() : 0;
  }

  std::optional<double> ask_memory(Outcome& outcome, std::size_t calls,
                                   std::optional<double> limit_ns) {
    const std::uint64_t before = process_.private_bytes();
    const message::Memory question{calls};
    const std::optional<std::string> text =
        limit_ns ? process_.ask_within(question, *limit_ns / 1e9 + memory_reading_seconds)
                 : process_.ask(question);
    if (!text) return std::nullopt;
    const MemoryReply reply = read_memory(*text);
    outcome.memory = reply.memory;
    outcome.route = reply.route;
    outcome.memory.peak_bytes = plausible_peak(outcome.memory.peak_bytes, output_bytes_);
    // The parent only samples the worker's memory, and may have missed this peak.
    process_.check_memory(before + outcome.memory.peak_bytes.value_or(0));
    return reply.ns;
  }

  WorkerProcess process_;
  std::uint64_t output_bytes_ = 0;  ///< The host memory of the outputs for the first input.
};

}  // namespace

std::unique_ptr<Worker> start_worker_process(const WorkerCommand& command, const Limits& limits,
                                             std::uint64_t hash_seed) {
  return std::make_unique<ProcessWorker>(command, limits, hash_seed);
}

std::string ask_description(const WorkerCommand& command, const Limits& limits) {
  return WorkerProcess(command, limits, 0).ask(message::Describe{});
}

}  // namespace uniqbench

#include "worker/serve.hpp"

#include <sys/prctl.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <optional>

#include "model/messages.hpp"
#include "model/quantile.hpp"
#include "os/channel.hpp"
#include "os/shared_memory.hpp"
#include "os/system.hpp"
#include "uniq/errors.hpp"
#include "worker/caller.hpp"
#include "worker/floor.hpp"
#include "worker/free_memory.hpp"
#include "worker/gpu/gpu.hpp"
#include "worker/heap_offsets.hpp"
#include "worker/measure.hpp"
#include "worker/plugin.hpp"

namespace uniqbench {
namespace {

int thread_count(const Task& task) {
  const unsigned threads = task.settings.options.threads;
  return static_cast<int>(threads == 0 ? usable_cores() : threads);
}

/// The request for an input, or for its longest segment, which is all that some backends see at
/// once.
uniq::Request largest_request(const Task& task, const InputRange& range) {
  if (range.segments.empty()) {
    return {task.dtype, product(range.shape), task.settings.options, range.shape};
  }
  std::int64_t longest = 0;
  for (std::size_t i = 1; i < range.segments.size(); ++i) {
    longest = std::max(longest, range.segments[i] - range.segments[i - 1]);
  }
  return {task.dtype, static_cast<std::size_t>(longest), task.settings.options};
}

/// What a `load` message sets up.
struct Loaded {
  Loaded(const uniq::Backend& backend, bool bare_kernel, const Task& task, Heap state,
         const Packet& packet)
      : heap(state),
        inputs(packet.files.at(0), /*writable=*/false),
        shared_outputs(packet.files.at(1), /*writable=*/true),
        parallelism(tbb::global_control::max_allowed_parallelism, thread_count(task)),
        arena(thread_count(task)),
        caller(backend, bare_kernel, task, inputs.bytes()) {}

  /// The mean time of one call. The timing loop's unit is `Task::calls_per_turn` calls.
  double time_calls_ns(double seconds, std::size_t flush_bytes) {
    const std::size_t calls = caller.task().calls_per_turn();
    if (flush_bytes == 0 && heap == Heap::warm) {
      // Each call frees the outputs of the one before, so the last call's can still be checked.
      const auto turn = [&] {
        for (std::size_t i = 0; i < calls; ++i) caller.call_and_hold();
      };
      return timer.time_ns({turn, {}, caller.is_warm(), [&] { caller.spoil_held_outputs(); }},
                           seconds) /
             static_cast<double>(calls);
    }
    // Calls are timed one by one where untimed work comes between them.
    const Stopwatch wall = [](const auto& call) { return wall_ns(call) / 1e9; };
    const Stopwatch stopwatch = flush_bytes > 0 ? make_cold_stopwatch(flush_bytes) : wall;
    const Stopwatch call_by_call = [&](const auto& /*turn*/) {
      double total = 0;
      for (std::size_t i = 0; i < calls; ++i) {
        if (heap == Heap::cold) release_free_memory();
        total += stopwatch([&] { caller.call(); });
      }
      return total;
    };
    return timer.time_ns({.stopwatch = call_by_call}, seconds) / static_cast<double>(calls);
  }

  /// Measures the peak over the first `calls` inputs. The time and the route are those of the
  /// first.
  MemoryReply measure_memory(std::size_t calls) {
    caller.rewind();
    double ns = 0;
    std::string route;
    std::size_t scratch_bytes = 0;
    std::size_t device_bytes = 0;
    const std::uint64_t peak_bytes = peak_bytes_of([&] {
      ns = wall_ns([&] { caller.call_and_hold(); });
      route = caller.workspace().route();
      for (std::size_t call = 0; call < calls; ++call) {
        if (call > 0) caller.call_and_hold();
        scratch_bytes = std::max(scratch_bytes, caller.workspace().peak_bytes());
        device_bytes = std::max(device_bytes, caller.device_bytes());
      }
    });
    return {{peak_bytes, scratch_bytes, device_bytes}, route, ns};
  }

  CallTimes time_each_call(double seconds) {
    const auto times =
        time_each_call_ns([&] { caller.call(); }, caller.task().ranges.size(), seconds, heap);
    return {median(times), quantile(times, 0.99)};
  }

  Heap heap;
  Mapping inputs;
  Mapping shared_outputs;
  tbb::global_control parallelism;  ///< TBB would otherwise stop at the number of cores.
  tbb::task_arena arena;
  Caller caller;
  CallTimer timer;
};

/// Handles the messages that call the loaded backend, and returns the reply.
std::string call_backend(const Message& message, Loaded& loaded) {
  if (const auto* time = std::get_if<message::Time>(&message)) {
    const std::size_t earlier = loaded.caller.calls();
    const double ns = loaded.time_calls_ns(time->seconds, time->flush_bytes);
    return time_reply({ns, loaded.caller.calls() - earlier});
  }
  if (const auto* time = std::get_if<message::TimeEach>(&message)) {
    return time_each_reply(loaded.time_each_call(time->seconds));
  }
  if (const auto* memory = std::get_if<message::Memory>(&message)) {
    return memory_reply(loaded.measure_memory(memory->calls));
  }
  const auto& answer = std::get<message::Answer>(message);
  Caller& caller = loaded.caller;
  const std::span<std::byte> shared_outputs = loaded.shared_outputs.bytes();
  if (answer.timed_call_will_do && caller.holds_fresh_answer()) {
    caller.share_held_answer(shared_outputs);
  } else if (answer.as_timed) {
    caller.answer_as_timed(shared_outputs);
  } else {
    caller.answer(shared_outputs, answer.inputs.value_or(caller.task().ranges.size()));
  }
  return ok_reply();
}

class Server {
 public:
  Server(std::span<const uniq::Backend> backends, std::string plugin, Build (*this_build)())
      : backends_(backends.begin(), backends.end()),
        plugin_(std::move(plugin)),
        this_build_(this_build) {}

  /// Any exception becomes a reply, whose status tells the parent what went wrong.
  std::string reply_to(const Packet& packet) {
    try {
      const Message message = decode_message(packet.text);
      if (!plugin_.empty()) backends_ = {load_plugin(plugin_)};
      return handle(message, packet);
    } catch (const CellFailure& error) {
      return failure_reply(error.status, error.what());
    } catch (const uniq::Unavailable& error) {
      return failure_reply(Status::unavailable, error.what());
    } catch (const uniq::Unsupported& error) {
      return failure_reply(Status::unsupported, error.what());
    } catch (const uniq::OutOfMemory& error) {
      return failure_reply(Status::out_of_memory, error.what());
    } catch (const std::bad_alloc&) {
      return failure_reply(Status::out_of_memory, "an allocation failed");
    } catch (const std::exception& error) {
      return failure_reply(Status::crashed, std::string("it threw: ") + error.what());
    }
  }

 private:
  std::string handle(const Message& message, const Packet& packet) {
    if (std::holds_alternative<message::Describe>(message)) return describe_reply(describe());
    if (const auto* wanted = std::get_if<message::Load>(&message)) {
      load(*wanted, packet);
      return load_reply(wanted->heap);
    }
    if (std::holds_alternative<message::Unload>(message)) {
      loaded_.reset();
      release_free_memory();  // An idle worker should not hold the memory of its largest call.
      return ok_reply();
    }
    if (!loaded_) throw std::logic_error("nothing is loaded");
    Loaded& loaded = *loaded_;
    return loaded.arena.execute([&] { return call_backend(message, loaded); });
  }

  ProgramDescription describe() const {
    ProgramDescription program;
    for (const uniq::Backend& backend : backends_) {
      program.backends.push_back({.name = std::string(backend.name),
                                  .description = std::string(backend.description),
                                  .device = backend.device,
                                  .unavailable = backend.available().reason,
                                  .origin = uniq::origin_of(backend)});
    }
    program.gpu = query_gpu();
    program.build = this_build_();
    return program;
  }

  uniq::Backend choose(const message::Load& wanted) const {
    if (wanted.floor_groups) return floor_backend(wanted.settings.residency, *wanted.floor_groups);
    if (!plugin_.empty()) return backends_.front();
    const std::string& name = wanted.backend;
    static const uniq::detail::Definition in_graph{async_name, "", uniq::Device::cuda,
                                                   unique_in_graph};
    if (name == async_name) return in_graph.backend();
    const auto found = std::ranges::find(backends_, name, &uniq::Backend::name);
    if (found == backends_.end()) throw uniq::Unavailable("this build has no such backend");
    return *found;
  }

  void load(const message::Load& wanted, const Packet& packet) {
    loaded_.reset();
    const Mapping directory(packet.files.at(2), /*writable=*/false);
    const Task task{wanted.dtype, from_directory(directory.bytes(), wanted.inputs, wanted.segments),
                    wanted.settings, wanted.is_stream};
    const uniq::Backend backend = choose(wanted);
    if (const auto support = backend.available(); !support) throw uniq::Unavailable(support.reason);
    for (const InputRange& range : task.ranges) {
      const uniq::Support support = backend.supports(largest_request(task, range));
      if (!support) throw uniq::Unsupported(support.reason);
    }
    if (task.settings.huge_pages != huge_pages_ &&
        prctl(PR_SET_THP_DISABLE, huge_pages_ ? 1UL : 0UL, 0UL, 0UL, 0UL) != 0) {
      throw uniq::Unavailable(with_errno("cannot turn huge pages off"));
    }
    huge_pages_ = task.settings.huge_pages;
    const bool bare_kernel = wanted.floor_groups || backend.name == async_name;
    loaded_.emplace(backend, bare_kernel, task, wanted.heap, packet);
  }

  std::vector<uniq::Backend> backends_;
  std::string plugin_;
  Build (*this_build_)();
  std::optional<Loaded> loaded_;
  bool huge_pages_ = true;
};

}  // namespace

void serve(std::span<const uniq::Backend> backends, const std::string& plugin,
           Build (*this_build)()) {
  // The parent asks for this too, but that reaches only a wrapper script if there is one.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, "uniqbench");  // Started as /proc/self/exe, it would be named "exe".
  if (const char* seed = std::getenv("UNIQ_HASH_SEED")) {
    seed_heap_offsets(parse_count(seed).value_or(0));
  }
  const Descriptor socket(worker_socket_fd);
  Server server(backends, plugin, this_build);
  while (const auto packet = receive_packet(socket)) {
    if (!send_packet(socket, server.reply_to(*packet))) return;
  }
}

}  // namespace uniqbench

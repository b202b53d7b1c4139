#include "measure/serving/serve.hpp"

#include <sys/prctl.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <optional>

#include "common/quantile.hpp"
#include "common/system.hpp"
#include "gpu/gpu.hpp"
#include "measure/channel.hpp"
#include "measure/serving/caller.hpp"
#include "measure/serving/floor.hpp"
#include "measure/serving/layout.hpp"
#include "measure/serving/meters.hpp"
#include "measure/serving/plugin.hpp"
#include "measure/shared_memory.hpp"
#include "uniq/errors.hpp"

namespace uniqbench {
namespace {

constexpr std::size_t max_reason_bytes = 2000;

int thread_count(const Task& task) {
  const unsigned threads = task.request.options.threads;
  return static_cast<int>(threads == 0 ? usable_cores() : threads);
}

/// The mean of one call, over whole turns.
double time_calls_ns(Caller& caller, double seconds, std::size_t flush_bytes) {
  const std::size_t calls = caller.task().calls_per_turn();
  const auto turn = [&] {
    for (std::size_t i = 0; i < calls; ++i) caller.call();
  };
  Stopwatch cold_turn;
  if (flush_bytes > 0) {
    cold_turn = [&, cold = make_cold_stopwatch(flush_bytes)](const auto& /*turn*/) {
      double total = 0;
      for (std::size_t i = 0; i < calls; ++i) total += cold([&] { caller.call(); });
      return total;
    };
  }
  return time_call_ns(turn, seconds, cold_turn) / static_cast<double>(calls);
}

/// What a `load` message sets up.
struct Loaded {
  Loaded(const uniq::Backend& backend, bool stand_in, const Task& task, const Packet& packet)
      : inputs(packet.files.at(0), /*writable=*/false),
        sheet(packet.files.at(1), /*writable=*/true),
        parallelism(tbb::global_control::max_allowed_parallelism, thread_count(task)),
        arena(thread_count(task)),
        caller(backend, stand_in, task, inputs.bytes()) {}

  Mapping inputs;
  Mapping sheet;
  tbb::global_control parallelism;  ///< TBB would otherwise stop at the number of cores.
  tbb::task_arena arena;
  Caller caller;
};

class Server {
 public:
  Server(std::span<const uniq::Backend> backends, std::string plugin, Json (*describe_build)())
      : backends_(backends.begin(), backends.end()),
        plugin_(std::move(plugin)),
        describe_build_(describe_build) {}

  Json reply_to(const Packet& packet) {
    const auto failure = [](Status status, const std::string& reason) {
      return Json{{"status", name_of(status)}, {"reason", reason.substr(0, max_reason_bytes)}};
    };
    try {
      Json reply = handle(packet);
      reply["status"] = name_of(Status::ok);
      return reply;
    } catch (const CellFailure& error) {
      return failure(error.status, error.what());
    } catch (const uniq::Unavailable& error) {
      return failure(Status::unavailable, error.what());
    } catch (const uniq::Unsupported& error) {
      return failure(Status::unsupported, error.what());
    } catch (const uniq::OutOfMemory& error) {
      return failure(Status::out_of_memory, error.what());
    } catch (const std::bad_alloc&) {
      return failure(Status::out_of_memory, "an allocation failed");
    } catch (const std::exception& error) {
      return failure(Status::crashed, std::string("it threw: ") + error.what());
    }
  }

 private:
  Json handle(const Packet& packet) {
    const Json message = Json::parse(packet.text);
    const std::string op = message.at("op");
    if (!plugin_.empty()) backends_ = {load_plugin(plugin_)};
    if (op == "describe") return describe();
    if (op == "load") return load(message, packet);
    if (op == "unload") {
      loaded_.reset();
      return {};
    }
    if (!loaded_) throw std::logic_error("nothing is loaded");

    Loaded& loaded = *loaded_;
    Json reply;
    loaded.arena.execute([&] {
      if (op == "answer") {
        loaded.caller.answer(loaded.sheet.bytes());
      } else if (op == "answer_as_timed") {
        loaded.caller.answer_as_timed(loaded.sheet.bytes());
      } else if (op == "time") {
        reply["ns"] =
            time_calls_ns(loaded.caller, message.at("seconds"), message.at("flush_bytes"));
      } else if (op == "time_each") {
        const auto times =
            time_each_call_ns([&] { loaded.caller.call(); }, loaded.caller.task().places.size(),
                              message.at("seconds"));
        reply = {{"median_ns", median(times)}, {"p99_ns", quantile(times, 0.99)}};
      } else if (op == "memory") {
        double ns = 0;
        reply["peak_bytes"] =
            peak_bytes_of([&] { ns = wall_ns([&] { loaded.caller.call_and_hold(); }); });
        reply["ns"] = ns;
        reply["scratch_bytes"] = loaded.caller.workspace().peak_bytes();
        reply["device_bytes"] = loaded.caller.device_bytes();
        reply["route"] = loaded.caller.workspace().route();
      } else {
        throw std::logic_error("unknown op " + op);
      }
    });
    return reply;
  }

  Json describe() const {
    Json backends = Json::array();
    for (const uniq::Backend& backend : backends_) {
      backends.push_back({{"name", backend.name},
                          {"description", backend.description},
                          {"device", name_of(backend.device)},
                          {"reason", backend.available().reason}});
    }
    const Card gpu = find_card();
    return {{"protocol", protocol_version},
            {"build", describe_build_()},
            {"backends", backends},
            {"gpu",
             {{"reason", gpu.reason},
              {"name", gpu.name},
              {"driver", gpu.driver},
              {"memory_bytes", gpu.memory_bytes},
              {"l2_bytes", gpu.l2_bytes},
              {"bytes_per_second", gpu.bytes_per_second}}}};
  }

  uniq::Backend choose(const Json& message, const Task& task) const {
    if (message.contains("floor_groups")) {
      return floor_backend(task.request.residency, message.at("floor_groups"));
    }
    if (!plugin_.empty()) return backends_.front();
    const std::string name = message.at("backend");
    static const uniq::core::Definition in_graph{async_name, "", uniq::Device::cuda,
                                                 unique_in_graph};
    if (name == async_name) return in_graph.backend();
    const auto found = std::ranges::find(backends_, name, &uniq::Backend::name);
    if (found == backends_.end()) throw uniq::Unavailable("this build has no such backend");
    return *found;
  }

  Json load(const Json& message, const Packet& packet) {
    loaded_.reset();
    const Mapping directory(packet.files.at(2), /*writable=*/false);
    const Task task{parse_name<uniq::DType>(message.at("dtype").get<std::string>()),
                    from_directory(directory.bytes(), message.at("inputs")),
                    request_from_json(message.at("request")), message.value("stream", false)};
    const uniq::Backend backend = choose(message, task);
    if (const auto support = backend.available(); !support) throw uniq::Unavailable(support.reason);
    for (const Place& place : task.places) {
      const uniq::Support support =
          backend.supports({task.dtype, product(place.shape), task.request.options, place.shape});
      if (!support) throw uniq::Unsupported(support.reason);
    }
    if (task.request.huge_pages != huge_pages_ &&
        prctl(PR_SET_THP_DISABLE, huge_pages_ ? 1UL : 0UL, 0UL, 0UL, 0UL) != 0) {
      throw uniq::Unavailable(with_errno("cannot turn huge pages off"));
    }
    huge_pages_ = task.request.huge_pages;
    const bool stand_in = message.contains("floor_groups") || backend.name == async_name;
    loaded_.emplace(backend, stand_in, task, packet);
    return {};
  }

  std::vector<uniq::Backend> backends_;
  std::string plugin_;
  Json (*describe_build_)();
  std::optional<Loaded> loaded_;
  bool huge_pages_ = true;
};

}  // namespace

void serve(std::span<const uniq::Backend> backends, const std::string& plugin,
           Json (*describe_build)()) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // A wrapper script may stand between it and the parent.
  prctl(PR_SET_NAME, "uniqbench");   // It was started as /proc/self/exe.
  if (const char* seed = std::getenv("UNIQ_HASH_SEED")) {
    seed_memory_layout(parse_count(seed).value_or(0));
  }
  const Descriptor socket(worker_socket_fd);
  Server server(backends, plugin, describe_build);
  while (const auto packet = receive_packet(socket)) {
    if (!send_packet(socket, server.reply_to(*packet))) return;
  }
}

}  // namespace uniqbench

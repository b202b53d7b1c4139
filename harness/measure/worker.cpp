#include "measure/worker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "measure/channel.hpp"

namespace uniqbench {
namespace {

/// Google Benchmark tries shorter loops before the one that counts.
constexpr double loop_overrun = 10;

/// Returns `read(reply)`. A reply that is not `ok`, or makes no sense, is a CellFailure.
template <class Read>
auto read_reply(const std::string& text, Read read) {
  const auto nonsense = [](const std::exception& error) {
    return CellFailure(Status::crashed,
                       fmt::format("the worker's reply is malformed: {}", error.what()));
  };
  try {
    const Json reply = Json::parse(text);
    const auto status = parse_name<Status>(reply.at("status").get<std::string>());
    if (status != Status::ok) throw CellFailure(status, reply.at("reason"));
    return read(reply);
  } catch (const Json::exception& error) {
    throw nonsense(error);
  } catch (const InputError& error) {
    throw nonsense(error);
  }
}

void expect_ok(const std::string& text) {
  read_reply(text, [](const Json& /*reply*/) {});
}

Json load_message(const Task& task, const char* key, const Json& value) {
  return {{"op", "load"},
          {key, value},
          {"dtype", name_of(task.dtype)},
          {"size", task.size},
          {"inputs", task.inputs},
          {"request", to_json(task.request)}};
}

Abilities read_abilities(const Json& reply) {
  if (reply.at("protocol") != protocol_version) {
    throw CellFailure(Status::unavailable, "it speaks protocol " + reply.at("protocol").dump());
  }
  const Json& gpu = reply.at("gpu");
  const std::string no_gpu = gpu.at("reason");
  Abilities abilities{
      {}, {no_gpu.empty(), no_gpu, gpu.at("name"), gpu.at("driver"), gpu.at("memory_bytes")}};
  for (const Json& entry : reply.at("backends")) {
    abilities.backends.push_back({entry.at("name"),
                                  parse_name<uniq::Device>(entry.at("device").get<std::string>()),
                                  entry.at("reason")});
  }
  return abilities;
}

}  // namespace

std::vector<std::string> Abilities::names() const {
  std::vector<std::string> result(backends.size());
  std::ranges::transform(backends, result.begin(), &Entry::name);
  return result;
}

const Abilities::Entry& Abilities::find(const std::string& name) const {
  return backends.at(std::ranges::find(backends, name, &Entry::name) - backends.begin());
}

Abilities ask_abilities() {
  try {
    return read_reply(WorkerProcess({}, 0).ask({{"op", "describe"}}), read_abilities);
  } catch (const CellFailure& failure) {
    throw EnvironmentError(
        fmt::format("cannot start a worker from /proc/self/exe: {}", failure.what()));
  }
}

void Worker::load(const std::string& backend, const Judge& judge) {
  expect_ok(process_.ask(load_message(judge.task(), "backend", backend), judge.shared_files()));
}

void Worker::load_floor(const Judge& judge) {
  expect_ok(process_.ask(load_message(judge.task(), "floor_groups", judge.groups()),
                         judge.shared_files()));
}

void Worker::check(Judge& judge, const std::string& when) { judge_op("answer", judge, when); }

void Worker::check_as_timed(Judge& judge) {
  judge_op("answer_as_timed", judge, ", in the buffers of a timed call");
}

void Worker::judge_op(const char* op, Judge& judge, const std::string& when) {
  judge.poison();
  expect_ok(process_.ask({{"op", op}}));
  if (const auto fault = judge.find_fault()) throw CellFailure(Status::wrong, *fault + when);
}

double Worker::time_call_ns(double seconds) {
  return read_reply(
      process_.ask({{"op", "time"}, {"seconds", seconds}}, {}, loop_overrun * seconds),
      [](const Json& reply) { return reply.at("ns").get<double>(); });
}

MemoryUse Worker::measure_memory() {
  const std::uint64_t before = process_.private_bytes();
  const MemoryUse use = read_reply(process_.ask({{"op", "memory"}}), [](const Json& reply) {
    return MemoryUse{reply.at("peak_bytes"), reply.at("scratch_bytes")};
  });
  // A peak can come and go between two of the parent's looks.
  process_.check_memory(before + use.peak_bytes);
  return use;
}

}  // namespace uniqbench

#include "model/messages.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "model/json.hpp"
#include "model/origin.hpp"

namespace uniqbench {
namespace {

/// Keeps a reply well within one packet.
constexpr std::size_t max_reason_bytes = 2000;

struct MessageWriter {
  Json operator()(const message::Describe& /*describe*/) const { return {{"op", "describe"}}; }
  Json operator()(const message::Load& load) const {
    Json json{{"op", "load"},
              {"dtype", name_of(load.dtype)},
              {"inputs", load.inputs},
              {"stream", load.is_stream},
              {"request", to_json(load.settings)},
              {"thread_count", load.thread_count},
              {"heap", name_of(load.heap)}};
    if (load.segments) json["segments"] = *load.segments;
    if (load.floor_groups) {
      json["floor_groups"] = *load.floor_groups;
    } else {
      json["backend"] = load.backend;
    }
    return json;
  }
  Json operator()(const message::Unload& /*unload*/) const { return {{"op", "unload"}}; }
  Json operator()(const message::Answer& answer) const {
    Json json{{"op", answer.as_timed ? "answer_as_timed" : "answer"}};
    if (answer.inputs) json["inputs"] = *answer.inputs;
    if (answer.timed_call_will_do) json["timed_call_will_do"] = true;
    return json;
  }
  Json operator()(const message::Time& time) const {
    return {{"op", "time"}, {"seconds", time.seconds}, {"flush_bytes", time.flush_bytes}};
  }
  Json operator()(const message::TimeEach& time) const {
    return {{"op", "time_each"}, {"seconds", time.seconds}};
  }
  Json operator()(const message::Memory& memory) const {
    return {{"op", "memory"}, {"calls", memory.calls}};
  }
};

// Some fields are optional in protocol 2, and version 1.0 sends none of them. That matters because
// `regress` lets the older of two builds drive the workers of both.
message::Load load_from_json(const Json& json) {
  message::Load load{.dtype = parse_name<uniq::DType>(json.at("dtype").get<std::string>()),
                     .inputs = count_at(json, "inputs"),
                     .is_stream = json.value("stream", false),
                     .settings = settings_from_json(json.at("request")),
                     .thread_count = json.value("thread_count", 1U),
                     .heap = parse_name<Heap>(json.value("heap", name_of(Heap::warm)))};
  if (json.contains("segments")) load.segments = count_at(json, "segments");
  if (json.contains("floor_groups")) {
    load.floor_groups = count_at(json, "floor_groups");
  } else {
    load.backend = json.at("backend");
  }
  return load;
}

std::string reply_with(Json fields) {
  fields["status"] = name_of(Status::ok);
  return json_line(fields);
}

/// Checks the reply's status, and returns `read(json)`.
template <class Read>
auto read_reply(std::string_view text, Read read) {
  const auto malformed = [](std::string_view cause) {
    return CellFailure(Status::crashed, fmt::format("the worker's reply is malformed: {}", cause));
  };
  try {
    const Json reply = parse_json(text);
    const auto status = parse_name<Status>(reply.at("status").get<std::string>());
    if (status != Status::ok) throw CellFailure(status, reply.at("reason"));
    return read(reply);
  } catch (const Json::exception& error) {
    throw malformed(json_problem(error));
  } catch (const InputError& error) {
    throw malformed(error.what());
  }
}

template <class Read>
auto read_description(std::string_view text, Read read) {
  return read_reply(text, [&](const Json& json) {
    if (json.at("protocol") != protocol_version) {
      throw CellFailure(Status::unavailable,
                        fmt::format("it speaks protocol {}, and this build speaks {}",
                                    json_line(json.at("protocol")), protocol_version));
    }
    return read(json);
  });
}

BackendDescription backend_from_json(const Json& json) {
  return {.name = json.at("name"),
          .description = json.at("description"),
          .device = parse_name<uniq::Device>(json.at("device").get<std::string>()),
          .unavailable = json.at("reason"),
          .origin = origin_named(text_or_empty(json, "origin"))};
}

}  // namespace

std::string encode_message(const Message& message) {
  return json_line(std::visit(MessageWriter{}, message));
}

Message decode_message(std::string_view text) {
  const Json json = Json::parse(text);
  const std::string op = json.at("op");
  if (op == "describe") return message::Describe{};
  if (op == "load") return load_from_json(json);
  if (op == "unload") return message::Unload{};
  if (op == "answer" || op == "answer_as_timed") {
    return message::Answer{
        op == "answer_as_timed",
        json.contains("inputs") ? std::optional(count_at(json, "inputs")) : std::nullopt,
        json.value("timed_call_will_do", false)};
  }
  if (op == "time") return message::Time{json.at("seconds"), count_at(json, "flush_bytes")};
  if (op == "time_each") return message::TimeEach{json.at("seconds").get<double>()};
  if (op == "memory") return message::Memory{json.value("calls", std::size_t{1})};
  throw std::logic_error("unknown op " + op);
}

std::string failure_reply(Status status, const std::string& reason) {
  return json_line({{"status", name_of(status)}, {"reason", reason.substr(0, max_reason_bytes)}});
}

std::string ok_reply() { return reply_with(Json::object()); }

std::string describe_reply(const ProgramDescription& program) {
  const auto backend_json = [](const BackendDescription& backend) {
    Json json{{"name", backend.name},
              {"description", backend.description},
              {"device", name_of(backend.device)},
              {"reason", backend.unavailable}};
    if (backend.origin) json["origin"] = name_of(*backend.origin);
    return json;
  };
  const GpuProperties& gpu = program.gpu;
  return reply_with({{"protocol", protocol_version},
                     {"build", to_json(program.build)},
                     {"segments", program.knows_segments},
                     {"backends", array_of(program.backends, backend_json)},
                     {"gpu",
                      {{"reason", gpu.reason},
                       {"name", gpu.name},
                       {"driver", gpu.driver},
                       {"memory_bytes", gpu.memory_bytes},
                       {"l2_bytes", gpu.l2_bytes},
                       {"bytes_per_second", gpu.bytes_per_second}}}});
}

std::string load_reply(Heap heap) { return reply_with({{"heap", name_of(heap)}}); }

std::string time_reply(const Timing& timing) {
  return reply_with({{"ns", timing.ns}, {"calls", or_null(timing.calls)}});
}

std::string time_each_reply(const CallTimes& times) {
  return reply_with({{"median_ns", times.median_ns}, {"p99_ns", times.p99_ns}});
}

std::string memory_reply(const MemoryReply& reply) {
  return reply_with({{"peak_bytes", or_null(reply.memory.peak_bytes)},
                     {"ns", reply.ns},
                     {"scratch_bytes", reply.memory.scratch_bytes},
                     {"device_bytes", reply.memory.device_bytes},
                     {"route", reply.route}});
}

void expect_ok(std::string_view reply) {
  read_reply(reply, [](const Json& /*json*/) {});
}

Heap read_heap(std::string_view reply) {
  return read_reply(reply, [](const Json& json) {
    // Protocol 2 defines a reply without the field as `warm`.
    return parse_name<Heap>(json.value("heap", name_of(Heap::warm)));
  });
}

Timing read_timing(std::string_view reply) {
  return read_reply(reply, [](const Json& json) {
    const std::size_t calls = count_or_zero(json, "calls");
    return Timing{time_in(json.at("ns")), calls > 0 ? std::optional(calls) : std::nullopt};
  });
}

CallTimes read_call_times(std::string_view reply) {
  return read_reply(reply, [](const Json& json) {
    return CallTimes{time_in(json.at("median_ns")), time_in(json.at("p99_ns"))};
  });
}

MemoryReply read_memory(std::string_view reply) {
  return read_reply(reply, [](const Json& json) {
    MemoryUse memory{std::nullopt, count_at(json, "scratch_bytes"), count_at(json, "device_bytes")};
    if (!json.at("peak_bytes").is_null()) memory.peak_bytes = count_at(json, "peak_bytes");
    return MemoryReply{memory, json.at("route"), json.value("ns", 0.0)};
  });
}

ProgramDescription read_program_description(std::string_view reply) {
  return read_description(reply, [](const Json& json) {
    ProgramDescription program{.build = build_from_json(member_or_null(json, "build")),
                               .knows_segments = member_or_null(json, "segments") == true};
    const Json& gpu = json.at("gpu");
    const std::string no_gpu = gpu.at("reason");
    program.gpu = {
        {no_gpu.empty(), no_gpu, gpu.at("name"), gpu.at("driver"), count_at(gpu, "memory_bytes")},
        count_at(gpu, "l2_bytes"),
        gpu.at("bytes_per_second")};
    for (const Json& backend : json.at("backends")) {
      program.backends.push_back(backend_from_json(backend));
    }
    return program;
  });
}

std::vector<BackendDescription> read_peer_descriptions(std::string_view reply) {
  return read_description(reply, [](const Json& json) {
    std::vector<BackendDescription> peers;
    for (const Json& peer : json.at("backends")) {
      peers.push_back({.name = peer.at("name"),
                       .unavailable = peer.at("reason"),
                       .version = peer.at("version")});
    }
    return peers;
  });
}

BackendDescription read_own_backend(std::string_view reply) {
  return read_description(
      reply, [](const Json& json) { return backend_from_json(json.at("backends").at(0)); });
}

std::string read_package_version(std::string_view reply) {
  return read_description(reply,
                          [](const Json& json) { return json.at("version").get<std::string>(); });
}

}  // namespace uniqbench

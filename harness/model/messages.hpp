// The messages between the parent and a worker, each of which travels as one JSON object.
// docs/workers.md specifies the protocol, and os/channel.hpp carries the packets.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "model/build.hpp"
#include "model/call_settings.hpp"
#include "model/gpu.hpp"
#include "model/heap.hpp"
#include "model/outcome.hpp"

namespace uniqbench {

inline constexpr int protocol_version = 2;

/// What the parent asks of a worker. Each message gets one reply.
namespace message {

struct Describe {};

/// Its packet carries three files: the inputs, the shared outputs and the inputs' directory.
struct Load {
  std::string backend{};
  /// If set, the worker runs the floor for this many groups, and not a backend.
  std::optional<std::size_t> floor_groups{};
  uniq::DType dtype = uniq::DType::int64;
  std::size_t inputs = 0;
  bool is_stream = false;
  CallSettings settings{};
  unsigned thread_count = 1;  ///< `settings.options.threads`, with "all" resolved to a number.
  Heap heap = Heap::warm;
  std::optional<std::size_t> segments{};  ///< The number that each input has.
};

struct Unload {};

/// Asks for the inputs' answers in the shared outputs. A worker may ignore the last two fields,
/// which only let it save time.
struct Answer {
  bool as_timed = false;                ///< Whether to go through the buffers that `Time` uses.
  std::optional<std::size_t> inputs{};  ///< If set, only the first so many will be checked.
  /// If the last `Time` made a single call on the only input, its outputs may be the answer.
  bool timed_call_will_do = false;
};

struct Time {
  double seconds = 0;
  /// Unless 0, the worker times by GPU events, and overwrites this much device memory before each
  /// call to empty the L2 cache.
  std::size_t flush_bytes = 0;
};

struct TimeEach {
  double seconds = 0;
};

struct Memory {
  std::size_t calls = 1;
};

}  // namespace message

using Message = std::variant<message::Describe, message::Load, message::Unload, message::Answer,
                             message::Time, message::TimeEach, message::Memory>;

std::string encode_message(const Message& message);
/// Throws if the text is not a message. Only the parent writes these, so that is a bug.
Message decode_message(std::string_view text);

struct BackendDescription {
  std::string name{};
  std::string description{};
  uniq::Device device = uniq::Device::cpu;
  std::string unavailable{};             ///< Why the backend cannot run. Empty if it can.
  std::string version{};                 ///< Of a Python peer's package.
  std::optional<uniq::Origin> origin{};  ///< Optional in the protocol.
};

/// The reply of `uniqbench worker` to `Describe`.
struct ProgramDescription {
  std::vector<BackendDescription> backends{};
  GpuProperties gpu{};
  Build build{};
  /// Whether it knows segments, positions and fixed sizes, which version 1.0 does not.
  bool knows_segments = true;
};

/// The reply to `Time`.
struct Timing {
  double ns = 0;  ///< The mean time of one call.
  std::optional<std::size_t>
      calls{};  ///< All that were made, with the warm-up. Optional in the protocol.
};

/// The reply to `Memory`. The route and the time are those of the first call.
struct MemoryReply {
  MemoryUse memory{};
  std::string route{};
  double ns = 0;
};

// The worker's side: each function makes the text of one reply.
std::string failure_reply(Status status, const std::string& reason);
std::string ok_reply();
std::string describe_reply(const ProgramDescription& program);
std::string load_reply(Heap heap);
std::string time_reply(const Timing& timing);
std::string time_each_reply(const CallTimes& times);
std::string memory_reply(const MemoryReply& reply);

// The parent's side. A worker may be another build or run a user's code, so no reply is trusted.
// Each function throws CellFailure if the reply is malformed, or its status is not `ok`.
void expect_ok(std::string_view reply);
/// The state of the heap that the worker will time on, from the reply to `Load`.
Heap read_heap(std::string_view reply);
Timing read_timing(std::string_view reply);
CallTimes read_call_times(std::string_view reply);
MemoryReply read_memory(std::string_view reply);

// Each kind of worker answers `Describe` with its own fields. These also check the protocol.
/// From `uniqbench worker`.
ProgramDescription read_program_description(std::string_view reply);
/// From the Python peers' worker, which gives each peer's name, version and availability.
std::vector<BackendDescription> read_peer_descriptions(std::string_view reply);
/// From a worker that serves one plugin or Python function.
BackendDescription read_own_backend(std::string_view reply);
/// From a worker that serves the library's backends through the Python package.
std::string read_package_version(std::string_view reply);

}  // namespace uniqbench

// uniqbench with faulty backends added. Each is flat_hash with one fault.
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <vector>

#include "call/outputs.hpp"
#include "cli/cli.hpp"
#include "emulator.hpp"
#include "model/elements.hpp"
#include "uniq/detail/device.hpp"

namespace {

using uniq::Call;
using uniq::Output;
using uniq::detail::IndexArray;

/// The right answer, with its outputs at hand.
class Answer {
 public:
  Answer(const Call& call, const uniq::Options& options, const char* backend = "flat_hash")
      : index_type_(options.index_type) {
    uniq::OutputViews outputs = call.outputs;
    outputs.allocate = [&](Output output, std::size_t bytes) {
      auto* data = static_cast<std::byte*>(call.outputs.allocate(output, bytes));
      arrays_.at(static_cast<std::size_t>(output)) = {data, bytes};
      return data;
    };
    groups = uniq::find_backend(backend).run(call.input, options, outputs, call.workspace);
  }
  explicit Answer(const Call& call) : Answer(call, call.options) {}

  std::span<std::byte> bytes(Output output) const {
    return arrays_.at(static_cast<std::size_t>(output));
  }
  IndexArray indices(Output output) const { return {bytes(output).data(), index_type_}; }

  std::size_t groups = 0;

 private:
  uniq::IndexType index_type_;
  std::array<std::span<std::byte>, uniq::output_count> arrays_{};
};

std::size_t wrong_order(const Call& call) {
  uniq::Options options = call.options;
  options.order = options.order == uniq::Order::first ? uniq::Order::sorted : uniq::Order::first;
  return Answer(call, options).groups;
}

std::size_t count_off_by_one(const Call& call) {
  const Answer answer(call);
  if (const IndexArray counts = answer.indices(Output::counts)) {
    counts.set(answer.groups - 1, counts.get(answer.groups - 1) + 1);
  }
  return answer.groups;
}

std::size_t later_first_index(const Call& call) {
  const Answer answer(call);
  const IndexArray inverse = answer.indices(Output::inverse);
  const IndexArray first = answer.indices(Output::first_index);
  for (std::size_t i = 0; inverse && first && i < call.input.size; ++i) {
    first.set(inverse.get(i), i);
  }
  return answer.groups;
}

std::size_t write_past_end(const Call& call) {
  const Answer answer(call);
  const std::span<std::byte> values = answer.bytes(Output::values);
  *(values.data() + values.size()) = std::byte{0};
  return answer.groups;
}

std::size_t device_write_past_end(const Call& call) {
  const Answer answer(call, call.options, "cub_sort_rle");
  const std::span<std::byte> values = answer.bytes(Output::values);
  uniq::copy(values.data() + values.size(), uniq::Memory::device, "", uniq::Memory::host, 1);
  return answer.groups;
}

std::size_t device_hog(const Call& call) {
  const uniq::Allocation memory(uniq::Memory::device, uniq::gpu_info().memory_bytes);
  return Answer(call, call.options, "cub_sort_rle").groups;
}

/// As a kernel's illegal access does, it spoils every later CUDA call of its process.
std::size_t device_fault(const Call& call) {
  if (call.options.order == uniq::Order::first) uniq::emulator::lose_context();
  return Answer(call, call.options, "cub_sort_rle").groups;
}

std::size_t unwritten_output(const Call& call) {
  uniq::Options options = call.options;
  options.counts = false;
  const Answer answer(call, options);
  uniq::detail::claim_output(call, Output::counts, answer.groups);
  return answer.groups;
}

std::size_t changed_input(const Call& call) {
  const Answer answer(call);
  *static_cast<std::byte*>(const_cast<void*>(call.input.data)) ^= std::byte{1};
  return answer.groups;
}

/// Adds its counts to what a used workspace still holds.
std::size_t stale_workspace(const Call& call) {
  const bool used = call.workspace.bytes() > 0;
  return used ? count_off_by_one(call) : Answer(call).groups;
}

/// Right for as long as it is checked before being timed.
std::size_t wrong_once_warm(const Call& call) {
  static int calls = 0;
  return ++calls > 2 ? count_off_by_one(call) : Answer(call).groups;
}

/// Its calls are long enough to be timed singly. From its call number `First` on it leaves the
/// counts as it finds them, which would look right in a buffer that still held an earlier answer.
template <int First>
std::size_t slow_and_lazy(const Call& call) {
  static int calls = 0;
  usleep(25'000);
  return ++calls >= First ? unwritten_output(call) : Answer(call).groups;
}

/// Right only in buffers that the checker has filled.
std::size_t wrong_unless_poisoned(const Call& call) {
  bool poisoned = true;
  uniq::OutputViews outputs = call.outputs;
  outputs.allocate = [&](Output output, std::size_t bytes) {
    auto* data = static_cast<std::uint8_t*>(call.outputs.allocate(output, bytes));
    poisoned &= std::count(data, data + bytes, 0x5a) + std::count(data, data + bytes, 0xa5) ==
                static_cast<std::ptrdiff_t>(bytes);
    return data;
  };
  const Answer answer({call.input, call.options, outputs, call.workspace, call.stream});
  return answer.groups + (poisoned ? 0 : 1);
}

/// Fails only on a rare element, for the shrinker to find.
std::size_t wrong_on_one_key(const Call& call) {
  const uniqbench::Elements keys{call.input.dtype,
                                 {static_cast<const std::byte*>(call.input.data),
                                  call.input.size * uniq::size_of(call.input.dtype)}};
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (keys.bits(i) == 0x1234) return count_off_by_one(call);
  }
  return Answer(call).groups;
}

std::size_t crash(const Call& /*call*/) {
  std::signal(SIGSEGV, SIG_DFL);  // A sanitizer would turn it into an exit code.
  return std::raise(SIGSEGV);
}

std::size_t three_faults(const Call& call) {
  if (call.options.order == uniq::Order::first && call.input.size == 8) return crash(call);
  return call.input.dtype == uniq::DType::float32 ? later_first_index(call)
                                                  : count_off_by_one(call);
}

std::size_t throws(const Call& /*call*/) { throw std::runtime_error("\x1b[2Jno luck"); }

std::size_t exits(const Call& /*call*/) { std::_Exit(0); }

std::size_t hang(const Call& /*call*/) {
  std::fputs("hanging\n", stderr);
  for (;;) pause();
}

std::size_t hog(const Call& call) {
  const std::size_t bytes = std::size_t{512} << 20;
  const uniq::Allocation memory(uniq::Memory::host, bytes);
  std::memset(memory.data(), 1, bytes);
  return Answer(call).groups;
}

std::size_t chatty(const Call& call) {
  static const int once = std::puts("chatter") + std::fflush(stdout);
  return once >= 0 ? Answer(call).groups : 0;
}

/// Finishes small inputs, so that a run can be stopped at a known scenario.
std::size_t hang_if_told(const Call& call) {
  const bool told = std::getenv("PLANTED_HANG") != nullptr && call.input.size > 100'000;
  return told ? hang(call) : Answer(call).groups;
}

std::vector<uniq::Backend> all;

/// The backend that PLANTED_AS names, so that two sides can have one name for different things.
std::size_t moody(const Call& call) {
  const char* name = std::getenv("PLANTED_AS");
  const auto found =
      std::ranges::find(all, name != nullptr ? name : "flat_hash", &uniq::Backend::name);
  return uniq::detail::Definition::of(*found).kernel(call);
}

uniq::Support only_int32(const uniq::Request& request) {
  return {request.dtype == uniq::DType::int32 ? "" : "it takes only int32"};
}

}  // namespace

int main(int argc, char** argv) {
  const auto cpu = uniq::Device::cpu;
  const std::vector<uniq::detail::Definition> planted{
      {"wrong_order", "", cpu, wrong_order},
      {"count_off_by_one", "", cpu, count_off_by_one},
      {"later_first_index", "", cpu, later_first_index},
      {"write_past_end", "", cpu, write_past_end},
      {"device_past_end", "", uniq::Device::cuda, device_write_past_end},
      {"device_hog", "", uniq::Device::cuda, device_hog},
      {"device_fault", "", uniq::Device::cuda, device_fault},
      {"unwritten_output", "", cpu, unwritten_output},
      {"changed_input", "", cpu, changed_input},
      {"stale_workspace", "", cpu, stale_workspace},
      {"wrong_once_warm", "", cpu, wrong_once_warm},
      {"wrong_unless_poisoned", "", cpu, wrong_unless_poisoned},
      {"lazy_from_2", "", cpu, slow_and_lazy<2>},
      {"lazy_from_3", "", cpu, slow_and_lazy<3>},
      {"wrong_on_one_key", "", cpu, wrong_on_one_key},
      {"crash", "", cpu, crash},
      {"three_faults", "", cpu, three_faults},
      {"throws", "", cpu, throws},
      {"exits", "", cpu, exits},
      {"hang", "", cpu, hang},
      {"hog", "", cpu, hog},
      {"chatty", "", cpu, chatty},
      {"hang_if_told", "", cpu, hang_if_told},
      {"moody", "", cpu, moody},
      {"picky", "", cpu, uniq::detail::Definition::of(uniq::default_backend()).kernel, only_int32}};
  all.assign(uniq::backends().begin(), uniq::backends().end());
  for (const auto& definition : planted) all.push_back(definition.backend());
  return uniqbench::run_program(argc, argv, all);
}

#include "call/outputs.hpp"

#include <array>
#include <stdexcept>
#include <string>

#include "call/slices.hpp"
#include "uniq/detail/names.hpp"
#include "uniq/errors.hpp"

namespace uniq::detail {
namespace {

struct Target {
  const char* name;
  bool wanted;
  std::size_t width;
  OutputBuffer buffer;
};

/// Indexed by Output.
std::array<Target, output_count> targets(const Call& call) {
  const std::size_t index = size_of(call.options.index_type);
  return {
      {{name_of(Output::values), true, size_of(call.input.dtype), call.outputs.values},
       {name_of(Output::inverse), call.options.inverse, index, call.outputs.inverse},
       {name_of(Output::counts), call.options.counts, index, call.outputs.counts},
       {name_of(Output::first_index), call.options.first_index, index, call.outputs.first_index},
       {name_of(Output::offsets), call.input.dtype == DType::string, 8, call.outputs.offsets}}};
}

[[noreturn]] void refuse(const Target& target, const std::string& problem) {
  throw std::invalid_argument(std::string("output '") + target.name + "' " + problem);
}

bool overlaps(OutputBuffer buffer, const void* data, std::size_t bytes) {
  const auto a = reinterpret_cast<std::uintptr_t>(buffer.data);
  const auto b = reinterpret_cast<std::uintptr_t>(data);
  return data != nullptr && bytes > 0 && a < b + bytes && b < a + buffer.bytes;
}

bool overlaps_input(OutputBuffer buffer, const InputView& input) {
  if (input.offsets == nullptr) {
    return overlaps(buffer, input.data, input.size * size_of(input.dtype));
  }
  return overlaps(buffer, input.offsets, (input.size + 1) * sizeof *input.offsets) ||
         (input_bytes(input) > 0 &&
          overlaps(buffer, static_cast<const char*>(input.data) + input.offsets[0],
                   input_bytes(input)));
}

/// Whether the output is sure to be empty, and so needs no memory.
bool is_empty(const Call& call, Output output) {
  if (output == Output::values) return input_bytes(call.input) == 0;
  return output != Output::offsets && slices_of(call).count == 0;
}

void check_placement(const Call& call, const Target& target) {
  if (reinterpret_cast<std::uintptr_t>(target.buffer.data) % target.width != 0) {
    refuse(target, "is not aligned to its element size");
  }
  if (overlaps_input(target.buffer, call.input)) refuse(target, "overlaps the input");
  if (overlaps(target.buffer, call.outputs.group_count, sizeof(std::int64_t))) {
    refuse(target, "overlaps the group count");
  }
}

}  // namespace

std::size_t input_bytes(const InputView& input) {
  if (input.offsets == nullptr) return input.size * size_of(input.dtype);
  return static_cast<std::size_t>(input.offsets[input.size] - input.offsets[0]);
}

void check_output_buffers(const Call& call) {
  const auto all = targets(call);
  for (std::size_t which = 0; which < all.size(); ++which) {
    const Target& target = all.at(which);
    if (!target.wanted || is_empty(call, static_cast<Output>(which))) continue;
    if (target.buffer.data == nullptr) {
      if (!call.outputs.allocate) refuse(target, "has no buffer, and there is no allocator");
      continue;
    }
    check_placement(call, target);
    for (const Target& other : all) {
      if (&other != &target && other.wanted &&
          overlaps(target.buffer, other.buffer.data, other.buffer.bytes)) {
        refuse(target, std::string("overlaps output '") + other.name + "'");
      }
    }
  }
  if (call.outputs.group_count != nullptr) {
    const Target count{"group_count", true, 8, {call.outputs.group_count, 8}};
    if (overlaps_input(count.buffer, call.input)) refuse(count, "overlaps the input");
  }
}

void* claim_output(const Call& call, Output output, std::size_t count) {
  Target target = targets(call)[static_cast<std::size_t>(output)];
  if (!target.wanted || count == 0) return nullptr;
  const std::size_t bytes = count * target.width;
  if (target.buffer.data == nullptr) {
    target.buffer = {call.outputs.allocate(output, bytes), bytes};
    if (target.buffer.data == nullptr) {
      throw OutOfMemory(std::string("the allocator gave no memory for output '") + target.name +
                        "'");
    }
    check_placement(call, target);
  } else if (target.buffer.bytes < bytes) {
    refuse(target, "needs " + std::to_string(bytes) + " bytes, but its buffer has " +
                       std::to_string(target.buffer.bytes));
  }
  return target.buffer.data;
}

}  // namespace uniq::detail

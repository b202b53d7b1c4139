#include "measure/caller.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "measure/judge.hpp"

namespace uniqbench {
namespace {

using uniq::Memory;
using uniq::Output;

std::byte* reserve(uniq::Allocation& buffer, Memory memory, std::size_t bytes) {
  if (buffer.bytes() < bytes) buffer = uniq::Allocation(memory, bytes);
  return buffer.data();
}

}  // namespace

Caller::Caller(const uniq::Backend& backend, const Task& task, std::span<const std::byte> inputs)
    : backend_(backend),
      task_(task),
      layout_(task),
      originals_(inputs),
      inputs_(task.request.residency, inputs.size()) {
  uniq::copy(inputs_.data(), task.request.residency, inputs.data(), Memory::host, inputs.size());
}

Caller::Buffers& Caller::begin_call() {
  end_call();
  return buffers_ ? *buffers_ : buffers_.emplace();
}

void Caller::end_call() {
  if (task_.request.allocation == AllocationMode::included) buffers_.reset();
}

const std::byte* Caller::input_for_backend(std::size_t input, Buffers& buffers) const {
  const std::size_t bytes = task_.input_bytes();
  const std::byte* resident = inputs_.data() + input * bytes;
  if (backend_.memory() == task_.request.residency) return resident;
  std::byte* moved = reserve(buffers.moved_input, backend_.memory(), bytes);
  uniq::copy(moved, backend_.memory(), resident, task_.request.residency, bytes);
  return moved;
}

uniq::InputView Caller::view_of(const std::byte* input) const {
  return {input, task_.size, task_.dtype, backend_.memory()};
}

void Caller::call() {
  call_and_hold();
  end_call();
}

void Caller::call_and_hold() {
  Buffers& buffers = begin_call();
  auto& sizes = buffers.written.bytes;
  sizes = {};
  // Two pointers are all that std::function stores without allocating.
  const auto allocate = [this, &buffers](Output output, std::size_t bytes) {
    const auto which = static_cast<std::size_t>(output);
    buffers.written.bytes.at(which) = bytes;
    return reserve(buffers.outputs.at(which), backend_.memory(), bytes);
  };
  buffers.written.groups = static_cast<std::int64_t>(
      backend_.run(view_of(input_for_backend(next_input_, buffers)), task_.request.options,
                   {.memory = backend_.memory(), .allocate = allocate}, buffers.workspace));

  const Memory home = task_.request.residency;
  for (std::size_t i = 0; backend_.memory() != home && i < sizes.size(); ++i) {
    uniq::copy(reserve(buffers.moved_outputs.at(i), home, sizes.at(i)), home,
               buffers.outputs.at(i).data(), backend_.memory(), sizes.at(i));
  }
  if (++next_input_ == task_.inputs) next_input_ = 0;
}

std::size_t Caller::device_bytes() const {
  const bool on_device = backend_.memory() == Memory::device;
  if (!on_device && task_.request.residency != Memory::device) return 0;
  std::size_t bytes = on_device ? workspace().peak_bytes() + buffers_->moved_input.bytes() : 0;
  for (const auto& array : on_device ? buffers_->outputs : buffers_->moved_outputs) {
    bytes += array.bytes();
  }
  return bytes;
}

void Caller::answer_as_timed(std::span<std::byte> sheet) {
  const Memory home = task_.request.residency;
  next_input_ = 0;
  for (std::size_t input = 0; input < task_.inputs; ++input) {
    call_and_hold();
    const AnswerHeader& header = buffers_->written;
    const Arrays& arrays = backend_.memory() == home ? buffers_->outputs : buffers_->moved_outputs;
    std::memcpy(&sheet[layout_.header_at(input)], &header, sizeof header);
    for (const Output output : all_values<Output>()) {
      const auto which = static_cast<std::size_t>(output);
      uniq::copy(&sheet[layout_.output_at(input, output)], Memory::host, arrays.at(which).data(),
                 home, std::min(header.bytes.at(which), task_.bytes_of(output, task_.size)));
    }
  }
  end_call();
}

void Caller::answer(std::span<std::byte> sheet) {
  for (std::size_t input = 0; input < task_.inputs; ++input) answer_one(input, sheet);
}

void Caller::answer_one(std::size_t input, std::span<std::byte> sheet) {
  const Memory memory = backend_.memory();
  AnswerHeader header{};
  const auto guarded = [&](Output output) {
    return sheet.subspan(layout_.output_at(input, output) - guard_bytes,
                         header.bytes.at(static_cast<std::size_t>(output)) + 2 * guard_bytes);
  };
  // A device backend writes to a copy of that part of the sheet, with its poison and guards.
  Arrays mirrors;
  const auto allocate = [&](Output output, std::size_t bytes) {
    if (const std::size_t most = task_.bytes_of(output, task_.size); bytes > most) {
      throw CellFailure(Status::wrong,
                        fmt::format("{}: expected at most {} bytes, got a request for {}",
                                    name_of(output), most, bytes));
    }
    const auto which = static_cast<std::size_t>(output);
    header.bytes.at(which) = bytes;
    const std::span<std::byte> place = guarded(output);
    if (memory == Memory::host) return place.data() + guard_bytes;
    std::byte* mirror = reserve(mirrors.at(which), memory, place.size());
    uniq::copy(mirror, memory, place.data(), Memory::host, place.size());
    return mirror + guard_bytes;
  };

  Buffers& buffers = begin_call();
  const std::byte* given = input_for_backend(input, buffers);
  header.groups = static_cast<std::int64_t>(backend_.run(view_of(given), task_.request.options,
                                                         {.memory = memory, .allocate = allocate},
                                                         buffers.workspace));
  for (const Output output : all_values<Output>()) {
    const uniq::Allocation& mirror = mirrors.at(static_cast<std::size_t>(output));
    uniq::copy(guarded(output).data(), Memory::host, mirror.data(), memory, mirror.bytes());
  }
  std::memcpy(&sheet[layout_.header_at(input)], &header, sizeof header);
  check_unchanged(input, given);
  end_call();
}

void Caller::check_unchanged(std::size_t input, const std::byte* given) const {
  const std::size_t bytes = task_.input_bytes();
  uniq::Allocation downloaded;
  if (backend_.memory() != Memory::host) {
    uniq::copy(reserve(downloaded, Memory::host, bytes), Memory::host, given, Memory::device,
               bytes);
    given = downloaded.data();
  }
  const Elements before{task_.dtype, originals_.subspan(input * bytes, bytes)};
  const Elements after{task_.dtype, {given, bytes}};
  if (bytes == 0 || std::memcmp(before.bytes.data(), given, bytes) == 0) return;
  std::size_t at = 0;
  while (before.bits(at) == after.bits(at)) ++at;
  const std::string fault = fmt::format("input[{}] was changed: expected {}, got {}", at,
                                        element_text(task_.dtype, before.bits(at)),
                                        element_text(task_.dtype, after.bits(at)));
  throw CellFailure(Status::wrong, in_input(fault, input, task_.inputs));
}

}  // namespace uniqbench

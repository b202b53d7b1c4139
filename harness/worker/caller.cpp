#include "worker/caller.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "uniq/detail/device.hpp"

namespace uniqbench {
namespace {

using uniq::Memory;
using uniq::Output;

std::byte* reserve(uniq::Allocation& buffer, Memory memory, std::size_t bytes) {
  if (buffer.bytes() < bytes) buffer = {uniq::detail::call_allocator(memory), memory, bytes};
  return buffer.data();
}

/// Reading shared memory maps 16 pages with each fault, and writing it maps only one.
std::byte* with_pages_mapped(std::span<std::byte> shared) {
  constexpr std::size_t stride = std::size_t{16} * 4096;
  const volatile std::byte* bytes = shared.data();
  for (std::size_t at = 0; at < shared.size(); at += stride) {
    [[maybe_unused]] const auto byte = bytes[at];
  }
  return shared.data();
}

}  // namespace

Caller::Caller(const uniq::Backend& backend, bool bare_kernel, Task task,
               std::span<const std::byte> inputs)
    : backend_(backend),
      bare_kernel_(bare_kernel),
      task_(std::move(task)),
      slots_(task_, inputs),
      originals_(inputs),
      inputs_(task_.settings.residency, inputs.size()) {
  uniq::copy(inputs_.data(), task_.settings.residency, inputs.data(), Memory::host, inputs.size());
  if (!task_.segments()) return;
  for (const InputRange& range : task_.ranges) {
    const auto bytes = std::as_bytes(std::span(range.segments));
    const Memory home = task_.settings.residency;
    uniq::copy(segments_.emplace_back(home, bytes.size()).data(), home, bytes.data(), Memory::host,
               bytes.size());
  }
}

Caller::Buffers& Caller::begin_call() {
  end_call();
  return buffers_ ? *buffers_ : buffers_.emplace();
}

void Caller::end_call() {
  if (task_.settings.allocation == AllocationMode::included) buffers_.reset();
}

const std::byte* Caller::for_backend(const std::byte* resident, std::size_t bytes,
                                     uniq::Allocation& buffer) const {
  if (backend_.memory() == task_.settings.residency) return resident;
  std::byte* moved = reserve(buffer, backend_.memory(), bytes);
  uniq::copy(moved, backend_.memory(), resident, task_.settings.residency, bytes);
  return moved;
}

const std::byte* Caller::input_for_backend(std::size_t input, Buffers& buffers) const {
  const InputRange& range = task_.ranges[input];
  return for_backend(inputs_.data() + range.begin, range.bytes, buffers.moved_input);
}

std::int64_t Caller::run(std::size_t input, const std::byte* given,
                         const uniq::OutputViews& outputs, Buffers& buffers) const {
  const Elements keys = task_.ranges[input].at(task_.dtype, given);
  uniq::InputView view{keys.bytes.data(), keys.size(), keys.dtype,
                       backend_.memory(), keys.shape,  keys.offsets.data()};
  if (!keys.segments.empty()) {
    const std::byte* offsets =
        for_backend(segments_[input].data(), keys.segments.size_bytes(), buffers.moved_segments);
    view.segments = {reinterpret_cast<const std::int64_t*>(offsets), keys.segments.size()};
  }
  uniq::Workspace& workspace = buffers.workspace;
  const uniq::Options& options = task_.settings.options;
  const auto kernel = uniq::detail::Definition::of(backend_).kernel;
  return static_cast<std::int64_t>(bare_kernel_ ? kernel({view, options, outputs, workspace, {}})
                                                : backend_.run(view, options, outputs, workspace));
}

void Caller::call() {
  call_and_hold();
  end_call();
}

void Caller::call_and_hold() {
  Buffers& buffers = begin_call();
  auto& sizes = buffers.written.bytes;
  sizes = {};
  // The lambda captures only two pointers, because std::function would allocate to store more.
  const auto allocate = [this, &buffers](Output output, std::size_t bytes) {
    const auto which = index_of(output);
    buffers.written.bytes.at(which) = bytes;
    return reserve(buffers.outputs.at(which), backend_.memory(), bytes);
  };
  buffers.written.groups = run(next_input_, input_for_backend(next_input_, buffers),
                               {.memory = backend_.memory(), .allocate = allocate}, buffers);

  const Memory home = task_.settings.residency;
  for (std::size_t i = 0; backend_.memory() != home && i < sizes.size(); ++i) {
    uniq::copy(reserve(buffers.moved_outputs.at(i), home, sizes.at(i)), home,
               buffers.outputs.at(i).data(), backend_.memory(), sizes.at(i));
  }
  if (++next_input_ == task_.ranges.size()) next_input_ = 0;
  ++calls_;
}

void Caller::rewind() {
  buffers_.reset();
  next_input_ = 0;
  calls_ = 0;
  calls_when_spoiled_.reset();
}

std::size_t Caller::device_bytes() const {
  const bool on_device = backend_.memory() == Memory::device;
  if (!on_device && task_.settings.residency != Memory::device) return 0;
  std::size_t bytes = on_device ? workspace().peak_bytes() + buffers_->moved_input.bytes() : 0;
  for (const auto& array : on_device ? buffers_->outputs : buffers_->moved_outputs) {
    bytes += array.bytes();
  }
  return bytes;
}

bool Caller::is_on_host() const {
  return backend_.memory() == Memory::host && task_.settings.residency == Memory::host;
}

void Caller::copy_held_outputs(std::size_t input, std::span<std::byte> shared_outputs) const {
  const Memory home = task_.settings.residency;
  const AnswerHeader& header = buffers_->written;
  const Arrays& arrays = backend_.memory() == home ? buffers_->outputs : buffers_->moved_outputs;
  std::memcpy(&shared_outputs[slots_.header_at(input)], &header, sizeof header);
  for (const Output output : slots_.outputs()) {
    const auto which = index_of(output);
    uniq::copy(&shared_outputs[slots_.output_at(input, output)], Memory::host,
               arrays.at(which).data(), home,
               std::min(header.bytes.at(which), slots_.room(output)));
  }
}

void Caller::answer_as_timed(std::span<std::byte> shared_outputs) {
  next_input_ = 0;
  for (std::size_t input = 0; input < task_.ranges.size(); ++input) {
    call_and_hold();
    copy_held_outputs(input, shared_outputs);
  }
}

void Caller::spoil_held_outputs() {
  if (!is_on_host() || !buffers_) return;
  for (const uniq::Allocation& output : buffers_->outputs) {
    std::fill_n(output.data(), output.bytes(), std::byte{0xc3});
  }
  calls_when_spoiled_ = calls_;
}

bool Caller::holds_fresh_answer() const {
  return task_.ranges.size() == 1 && buffers_ && calls_when_spoiled_ == calls_ - 1;
}

void Caller::share_held_answer(std::span<std::byte> shared_outputs) {
  copy_held_outputs(0, shared_outputs);
  check_unchanged(0, inputs_.data() + task_.ranges.front().begin);
}

void Caller::answer(std::span<std::byte> shared_outputs, std::size_t inputs) {
  for (std::size_t input = 0; input < inputs; ++input) answer_one(input, shared_outputs);
}

void Caller::answer_one(std::size_t input, std::span<std::byte> shared_outputs) {
  const Memory memory = backend_.memory();
  Buffers& buffers = begin_call();
  AnswerHeader header{};
  const auto guarded = [&](Output output) {
    return shared_outputs.subspan(slots_.output_at(input, output) - guard_bytes,
                                  header.bytes.at(index_of(output)) + 2 * guard_bytes);
  };
  // A device backend writes to a copy of that part of the shared outputs, which has the same poison
  // and guard bytes.
  Arrays mirrors;
  const auto allocate = [&](Output output, std::size_t bytes) {
    if (const std::size_t most = slots_.room(output); bytes > most) {
      throw CellFailure(Status::wrong,
                        fmt::format("{}: expected at most {} bytes, got a request for {}",
                                    name_of(output), most, bytes));
    }
    const auto which = index_of(output);
    header.bytes.at(which) = bytes;
    const std::span<std::byte> range = guarded(output);
    // The buffer that a timed call would write to is allocated too. The checked call then leaves
    // the heap as a timed one does, and can serve as its warm-up.
    if (is_on_host()) reserve(buffers.outputs.at(which), memory, bytes);
    if (memory == Memory::host) return with_pages_mapped(range) + guard_bytes;
    std::byte* mirror = reserve(mirrors.at(which), memory, range.size());
    uniq::copy(mirror, memory, range.data(), Memory::host, range.size());
    return mirror + guard_bytes;
  };

  const std::byte* given = input_for_backend(input, buffers);
  header.groups = run(input, given, {.memory = memory, .allocate = allocate}, buffers);
  for (const Output output : slots_.outputs()) {
    const uniq::Allocation& mirror = mirrors.at(index_of(output));
    uniq::copy(guarded(output).data(), Memory::host, mirror.data(), memory, mirror.bytes());
  }
  std::memcpy(&shared_outputs[slots_.header_at(input)], &header, sizeof header);
  check_unchanged(input, given);
  ++calls_;
  spoil_held_outputs();
}

void Caller::check_unchanged(std::size_t input, const std::byte* given) const {
  const std::size_t bytes = task_.ranges[input].bytes;
  uniq::Allocation downloaded;
  if (backend_.memory() != Memory::host) {
    uniq::copy(reserve(downloaded, Memory::host, bytes), Memory::host, given, Memory::device,
               bytes);
    given = downloaded.data();
  }
  const auto dtype = task_.dtype == uniq::DType::string ? uniq::DType::uint8 : task_.dtype;
  const Elements before{dtype, originals_.subspan(task_.ranges[input].begin, bytes)};
  const Elements after{dtype, {given, bytes}};
  if (bytes == 0 || std::memcmp(before.bytes.data(), given, bytes) == 0) return;
  std::size_t at = 0;
  while (before.bits(at) == after.bits(at)) ++at;
  const std::string fault =
      fmt::format("input[{}] was changed: expected {}, got {}", at,
                  element_text(dtype, before.bits(at)), element_text(dtype, after.bits(at)));
  throw CellFailure(Status::wrong, in_input(fault, input, task_.ranges.size()));
}

}  // namespace uniqbench

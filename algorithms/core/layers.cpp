#include "core/layers.hpp"

#include <bit>
#include <cstring>

#include "core/device_runtime.hpp"
#include "core/outputs.hpp"
#include "core/parallel.hpp"
#include "core/pool.hpp"
#include "core/slices.hpp"
#include "uniq/detail/device.hpp"

namespace uniq::core {
namespace {

OutputBuffer claim_zeros(const Call& call, Output output, std::size_t count, std::size_t width) {
  auto* data = static_cast<std::byte*>(claim_output(call, output, count));
  if (data == nullptr) return {};
  if (call.outputs.memory == Memory::device) {
    device_clear(data, count * width, call.stream);
  } else {
    parallel_for(call, count, [=](std::size_t begin, std::size_t end) {
      std::memset(data + begin * width, 0, (end - begin) * width);
    });
  }
  return {data, count * width};
}

/// They are all equal, and take no memory, so there may be more of them than any pass could cover.
std::size_t answer_empty_rows(const Call& call) {
  const std::size_t count = slices_of(call).count;
  const std::size_t index = size_of(call.options.index_type);
  claim_zeros(call, Output::inverse, count, index);
  claim_zeros(call, Output::first_index, 1, index);
  if (void* counts = claim_output(call, Output::counts, 1)) {
    static_assert(std::endian::native == std::endian::little);
    copy(counts, call.outputs.memory, &count, Memory::host, index, call.stream);
  }
  return 1;
}

std::size_t answer_by_kind(const Backend& backend, const Call& call) {
  if (call.input.dtype == DType::string) return answer_strings(backend, call);
  if (call.input.size == 0) return answer_empty_rows(call);
  if (!slices_of(call).are_rows()) return answer_flat(backend, call);
  return backend.device == Device::cpu ? answer_host_rows(backend, call)
                                       : answer_device_rows(backend, call);
}

}  // namespace

std::size_t answer(const Backend& backend, const Call& call) {
  if (slices_of(call).count == 0) {
    claim_zeros(call, Output::offsets, 1, sizeof(std::int64_t));
    return 0;
  }
  const bool queues_zeros = call.options.padded || call.input.size == 0;
  if (!queues_zeros) return answer_by_kind(backend, call);
  const auto pad_and_answer = [&] {
    if (!call.options.padded) return answer_by_kind(backend, call);
    const OutputViews outputs = padded_outputs(call);
    return answer_by_kind(backend,
                          {call.input, call.options, outputs, call.workspace, call.stream});
  };
  return backend.device == Device::cpu ? pad_and_answer() : run_to_end(call, pad_and_answer);
}

std::size_t answer_flat(const Backend& backend, const Call& call) {
  if (call.options.order != Order::consecutive) return Definition::of(backend).kernel(call);
  Pool::of(call.workspace).route = "neighbours, as on every backend";
  return backend.device == Device::cpu ? host_consecutive(call) : device_consecutive(call);
}

OutputViews padded_outputs(const Call& call) {
  const std::size_t count = slices_of(call).count;
  const std::size_t index = size_of(call.options.index_type);
  OutputViews outputs{call.outputs.memory, call.outputs.values, call.outputs.inverse};
  outputs.offsets = call.outputs.offsets;
  outputs.group_count = call.outputs.group_count;
  // A copy of the caller's function would allocate, and would split any state that it has.
  if (call.outputs.allocate) outputs.allocate = std::cref(call.outputs.allocate);
  if (call.input.dtype != DType::string) {  // Their padding is in the offsets.
    outputs.values = claim_zeros(call, Output::values, call.input.size, size_of(call.input.dtype));
  }
  outputs.counts = claim_zeros(call, Output::counts, count, index);
  outputs.first_index = claim_zeros(call, Output::first_index, count, index);
  return outputs;
}

}  // namespace uniq::core

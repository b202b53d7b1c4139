// The checks that stand between a caller and every kernel.
#include "uniq/backend.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string>

#include "core/device_runtime.hpp"
#include "core/layers.hpp"
#include "core/outputs.hpp"
#include "core/pool.hpp"
#include "core/registry.hpp"
#include "core/slices.hpp"
#include "uniq/detail/device.hpp"
#include "uniq/errors.hpp"

namespace uniq {
namespace {

/// Rows without columns take no memory, so only this keeps their sizes in bytes from overflowing.
constexpr std::size_t most_elements = std::size_t{1} << 56;

bool shape_matches_size(const InputView& input) {
  std::size_t product = 1;
  bool overflow = false;
  for (const std::size_t extent : input.shape) {
    if (extent == 0) return input.size == 0;
    overflow |= __builtin_mul_overflow(product, extent, &product);
  }
  return input.shape.empty() || (!overflow && product == input.size);
}

void check_offsets(const InputView& input) {
  const std::int64_t* offsets = input.offsets;
  if (offsets == nullptr) throw std::invalid_argument("strings need offsets");
  if (reinterpret_cast<std::uintptr_t>(offsets) % sizeof *offsets != 0) {
    throw std::invalid_argument("the offsets are not aligned to their size");
  }
  if (offsets[0] < 0) throw std::invalid_argument("the first offset is negative");
  const std::int64_t* end = offsets + input.size + 1;
  if (const std::int64_t* fall = std::is_sorted_until(offsets, end); fall != end) {
    throw std::invalid_argument("offset " + std::to_string(fall - offsets) +
                                " is below the one before it");
  }
}

void check_form(const InputView& input, const Options& options) {
  if (size_of(input.dtype) == 0) throw std::invalid_argument("the input's dtype is not a DType");
  if (!shape_matches_size(input)) {
    throw std::invalid_argument("the input's size is not the product of its shape");
  }
  const std::string problem = core::axis_problem(core::request_of(input, options));
  if (!problem.empty()) throw std::invalid_argument(problem);
}

void check_data(const InputView& input) {
  if (input.dtype == DType::string) {
    check_offsets(input);
  } else if (input.offsets != nullptr) {
    throw std::invalid_argument("a fixed-width dtype has no offsets");
  }
  const bool has_data = input.offsets != nullptr ? input.offsets[input.size] > 0 : input.size > 0;
  if (input.data == nullptr && has_data) throw std::invalid_argument("the input is null");
  if (reinterpret_cast<std::uintptr_t>(input.data) % size_of(input.dtype) != 0) {
    throw std::invalid_argument("the input is not aligned to its element size");
  }
}

Support async_limits(const Request& request) {
  if (core::slices_of(request).are_rows() && core::slices_of(request).count > 0) {
    return {"it takes no rows"};
  }
  return builtin::cub_sort_rle.limits(request);
}

void check_call(const Backend& backend, const Call& call) {
  const std::string_view name = backend.name;
  const InputView& input = call.input;
  if (const Support support = backend.available(); !support) {
    throw Unavailable(std::string(name) + " is unavailable: " + support.reason);
  }
  check_form(input, call.options);
  if (const Support support = backend.supports(core::request_of(input, call.options)); !support) {
    throw Unsupported(std::string(name) + " declines: " + support.reason);
  }
  if (input.memory != backend.memory() || call.outputs.memory != backend.memory()) {
    throw std::invalid_argument(std::string(name) + " needs its input and outputs in " +
                                (backend.memory() == Memory::host ? "host" : "device") + " memory");
  }
  check_data(input);
  core::check_output_buffers(call);
  core::Pool::of(call.workspace).route = {};
}

}  // namespace

Backend::Backend(const core::Definition& definition)
    : name(definition.name),
      description(definition.description),
      device(definition.device),
      definition_(&definition) {}

Support Backend::available() const {
  if (definition_->kernel == nullptr) {
    if (definition_->needs.empty()) return {core::left_out};
    return {"this build lacks " + std::string(definition_->needs) + "; install it and rebuild"};
  }
  return device == Device::cpu ? Support{} : Support{gpu_info().reason};
}

Support Backend::supports(const Request& request) const {
  if (const std::string problem = core::axis_problem(request); !problem.empty()) return {problem};
  const core::Slices slices = core::slices_of(request);
  if (request.options.index_type == IndexType::int32 &&
      slices.count > std::numeric_limits<std::int32_t>::max()) {
    return {std::to_string(slices.count) + " elements do not fit int32 indices; use int64"};
  }
  if (slices.count > most_elements) return {"it takes at most 2^56 elements"};
  if (request.dtype == DType::string) {
    if (device != Device::cpu) return {"it takes no strings"};
    if (slices.are_rows() && slices.count > 0) return {"it takes no rows of strings"};
  }
  if (device != Device::cpu &&
      slices.columns() * size_of(request.dtype) > core::most_device_row_bytes) {
    return {"it takes rows of at most " + std::to_string(core::most_device_row_bytes) + " bytes"};
  }
  return definition_->limits != nullptr ? definition_->limits(request) : Support{};
}

std::size_t Backend::run(const InputView& input, const Options& options, const OutputViews& outputs,
                         Workspace& workspace, Stream stream) const {
  const Call call{input, options, outputs, workspace, stream};
  check_call(*this, call);
  // In a capture the call is about to fail, and CUDA would refuse to free a block.
  if (device == Device::cpu || !core::device_is_capturing(stream)) {
    core::Pool::of(workspace).consolidate(memory());
  }
  const std::size_t groups = core::answer(*this, call);
  if (outputs.group_count != nullptr) {
    const auto count = static_cast<std::int64_t>(groups);
    copy(outputs.group_count, outputs.memory, &count, Memory::host, sizeof count, stream);
  }
  return groups;
}

void unique_async(const InputView& input, const Options& options, const OutputViews& outputs,
                  Workspace& workspace, Stream stream) {
  core::Definition sorter = builtin::cub_sort_rle;  // It has the same needs.
  sorter.name = "unique_async";
  sorter.limits = async_limits;
  const Call call{input, options, outputs, workspace, stream};
  check_call(sorter.backend(), call);
  if (outputs.group_count == nullptr) {
    throw std::invalid_argument("unique_async needs a group_count");
  }
  if (!options.padded) {
    core::device_queue_unique(call);
    return;
  }
  const OutputViews padded = core::padded_outputs(call);
  core::device_queue_unique({input, options, padded, workspace, stream});
}

}  // namespace uniq

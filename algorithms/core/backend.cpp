// The checks that stand between a caller and every kernel.
#include "uniq/backend.hpp"

#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string>

#include "core/device_runtime.hpp"
#include "core/outputs.hpp"
#include "core/pool.hpp"
#include "core/registry.hpp"
#include "uniq/errors.hpp"

namespace uniq {
namespace {

bool shape_matches_size(const InputView& input) {
  std::size_t product = 1;
  bool overflow = false;
  for (const std::size_t extent : input.shape) {
    if (extent == 0) return input.size == 0;
    overflow |= __builtin_mul_overflow(product, extent, &product);
  }
  return input.shape.empty() || (!overflow && product == input.size);
}

void check_input(const InputView& input) {
  const std::size_t width = size_of(input.dtype);
  if (width == 0) throw std::invalid_argument("the input's dtype is not a DType");
  if (input.data == nullptr && input.size > 0) throw std::invalid_argument("the input is null");
  if (reinterpret_cast<std::uintptr_t>(input.data) % width != 0) {
    throw std::invalid_argument("the input is not aligned to its element size");
  }
  if (input.offsets != nullptr) throw std::invalid_argument("a fixed-width dtype has no offsets");
  if (!shape_matches_size(input)) {
    throw std::invalid_argument("the input's size is not the product of its shape");
  }
}

void check_call(const Backend& backend, const Call& call) {
  const std::string_view name = backend.name;
  const InputView& input = call.input;
  if (const Support support = backend.available(); !support) {
    throw Unavailable(std::string(name) + " is unavailable: " + support.reason);
  }
  if (const Support support = backend.supports({input.dtype, input.size, call.options}); !support) {
    throw Unsupported(std::string(name) + " declines: " + support.reason);
  }
  if (input.memory != backend.memory() || call.outputs.memory != backend.memory()) {
    throw std::invalid_argument(std::string(name) + " needs its input and outputs in " +
                                (backend.memory() == Memory::host ? "host" : "device") + " memory");
  }
  check_input(input);
  core::check_output_buffers(call);
  core::Pool::of(call.workspace).route = {};
}

}  // namespace

Support Backend::available() const {
  if (kernel == nullptr && needs.empty()) return {core::left_out};
  if (kernel == nullptr) {
    return {"this build lacks " + std::string(needs) + "; install it and rebuild"};
  }
  return device == Device::cpu ? Support{} : Support{gpu_info().reason};
}

Support Backend::supports(const Request& request) const {
  if (request.options.index_type == IndexType::int32 &&
      request.size > std::numeric_limits<std::int32_t>::max()) {
    return {std::to_string(request.size) + " elements do not fit int32 indices; use int64"};
  }
  return limits != nullptr ? limits(request) : Support{};
}

std::size_t Backend::run(const InputView& input, const Options& options, const OutputViews& outputs,
                         Workspace& workspace, Stream stream) const {
  const Call call{input, options, outputs, workspace, stream};
  check_call(*this, call);
  const std::size_t groups = input.size == 0 ? 0 : kernel(call);
  if (outputs.group_count != nullptr) {
    const auto count = static_cast<std::int64_t>(groups);
    copy(outputs.group_count, outputs.memory, &count, Memory::host, sizeof count, stream);
  }
  return groups;
}

void unique_async(const InputView& input, const Options& options, const OutputViews& outputs,
                  Workspace& workspace, Stream stream) {
  Backend sorter = builtin::cub_sort_rle;  // It has the same needs and limits.
  sorter.name = "unique_async";
  const Call call{input, options, outputs, workspace, stream};
  check_call(sorter, call);
  if (outputs.group_count == nullptr) {
    throw std::invalid_argument("unique_async needs a group_count");
  }
  core::device_queue_unique(call);
}

}  // namespace uniq

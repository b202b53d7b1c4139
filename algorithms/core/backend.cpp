// The checks that stand between a caller and every kernel.
#include "uniq/backend.hpp"

#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string>

#include "core/outputs.hpp"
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

}  // namespace

Support Backend::available() const {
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
  if (const Support support = available(); !support) {
    throw Unavailable(std::string(name) + " is unavailable: " + support.reason);
  }
  if (const Support support = supports({input.dtype, input.size, options}); !support) {
    throw Unsupported(std::string(name) + " declines: " + support.reason);
  }
  if (input.memory != memory() || outputs.memory != memory()) {
    throw std::invalid_argument(std::string(name) + " needs its input and outputs in " +
                                (memory() == Memory::host ? "host" : "device") + " memory");
  }
  check_input(input);
  const Call call{input, options, outputs, workspace, stream};
  core::check_output_buffers(call);

  const std::size_t groups = input.size == 0 ? 0 : kernel(call);
  if (outputs.group_count != nullptr) {
    const auto count = static_cast<std::int64_t>(groups);
    copy(outputs.group_count, outputs.memory, &count, Memory::host, sizeof count, stream);
  }
  return groups;
}

}  // namespace uniq

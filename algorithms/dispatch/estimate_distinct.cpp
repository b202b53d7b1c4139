#include <algorithm>
#include <cstdint>
#include <stdexcept>

#include "cpu/sample.hpp"
#include "uniq/policy.hpp"

std::size_t uniq::estimate_distinct(const InputView& input) {
  if (input.dtype >= DType::string || input.memory != Memory::host) {
    throw std::invalid_argument("estimate_distinct takes numbers in host memory");
  }
  if (input.size == 0) return 0;
  if (input.data == nullptr) throw std::invalid_argument("the input is null");
  if (reinterpret_cast<std::uintptr_t>(input.data) % size_of(input.dtype) != 0) {
    throw std::invalid_argument("the input is not aligned to its element size");
  }
  const Options options;
  const OutputViews no_outputs;
  Workspace workspace;
  const Call call{input, options, no_outputs, workspace, {}};
  return detail::with_key_type(input.dtype, [&]<class Key>() {
    detail::Job<Key> job(call);
    const cpu::Sample<Key> sample(job, cpu::Sample<Key>::usual_size(job.size));
    return std::min(sample.groups(), job.max_groups());
  });
}

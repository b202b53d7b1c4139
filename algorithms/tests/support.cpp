#include "support.hpp"

#include <array>

#include "oracle/check.hpp"

namespace uniq::test {
namespace {

using uniqbench::Elements;

Allocation copied(const std::byte* data, std::size_t bytes, Memory from, Memory to) {
  Allocation result(to, bytes);
  copy(result.data(), to, data, from, bytes);
  return result;
}

template <class T>
std::vector<T> widened(Elements elements) {
  std::vector<T> result(elements.size());
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = static_cast<T>(elements.bits(i));
  return result;
}

}  // namespace

Outputs run(const Backend& backend, DType dtype, const Bits& input, const Options& options,
            Workspace& workspace) {
  uniqbench::Inputs inputs{dtype};
  inputs.append(input);
  const Memory memory = backend.memory();
  const Allocation keys = copied(inputs.bytes.data(), inputs.bytes.size(), Memory::host, memory);
  std::array<Allocation, 4> arrays;
  const auto allocate = [&](Output output, std::size_t bytes) {
    const std::vector poison(bytes, std::byte{0xa5});
    Allocation& array = arrays.at(static_cast<std::size_t>(output));
    array = copied(poison.data(), bytes, Memory::host, memory);
    return array.data();
  };
  const std::size_t groups = backend.run({keys.data(), input.size(), dtype, memory}, options,
                                         {.memory = memory, .allocate = allocate}, workspace);

  uniqbench::Answer answer{static_cast<std::int64_t>(groups)};
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    arrays.at(i) = copied(arrays.at(i).data(), arrays.at(i).bytes(), memory, Memory::host);
    answer.outputs.at(i) = {arrays.at(i).data(), arrays.at(i).bytes()};
  }
  const auto reference = uniqbench::compute_reference(inputs[0], options.order, options.nan);
  const DType index = options.index_type == IndexType::int32 ? DType::int32 : DType::int64;
  return {widened<std::uint64_t>({dtype, answer.outputs[0]}),
          widened<std::int64_t>({index, answer.outputs[1]}),
          widened<std::int64_t>({index, answer.outputs[2]}),
          widened<std::int64_t>({index, answer.outputs[3]}),
          uniqbench::find_mismatch(inputs[0], options, reference, answer).value_or("")};
}

Outputs run(const Backend& backend, DType dtype, const Bits& input, const Options& options) {
  Workspace workspace;
  return run(backend, dtype, input, options, workspace);
}

Workspace tiny_workspace() {
  Workspace workspace;
  core::Pool::of(workspace).tuning = {.narrow_positions = 100,
                                      .parallel_grain = 8,
                                      .sparse_table_bytes = 1024,
                                      .prefetch_groups = 4,
                                      .sort_leaf = 32,
                                      .gpu_first_table_slots = 4,
                                      .gpu_block_table_slots = 4,
                                      .gpu_max_blocks = 4};
  return workspace;
}

Bits scattered(std::size_t size, std::size_t distinct) {
  return series(size, [&](std::size_t i) { return i % distinct * 0x2545f4914f6cdd1d; });
}

std::string EachBackend::name(const testing::TestParamInfo<std::size_t>& info) {
  const Backend& backend = backends()[info.param];
  return std::string(backend.name) + (backend.device == Device::cuda ? "_on_the_host" : "");
}

}  // namespace uniq::test

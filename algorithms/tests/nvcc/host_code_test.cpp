// Runs the host code that nvcc generates, with CUB's and Thrust's own. No kernel runs here.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "counting_runtime.hpp"
#include "uniq/backend.hpp"

namespace uniq::test {
namespace {

using counting_runtime::count_calls;
using counting_runtime::Counts;

constexpr std::array orders{Order::sorted, Order::first, Order::any, Order::consecutive};
/// Each width, and floats, whose zeros and NaNs take more kernels.
constexpr std::array dtypes{DType::int8,    DType::int16,   DType::int32,  DType::int64,
                            DType::float16, DType::float32, DType::float64};
/// Below and above the size at which the backends probe, and CUB's sort takes several kernels.
constexpr std::array sizes{std::size_t{1000}, std::size_t{1} << 20};

/// What the device would find in the keys. It answers each read by its size.
struct ScriptedKeys {
  std::uint32_t groups;
  std::uint64_t greatest;  ///< The least is 0.

  /// As in cuda/probe.cu.
  struct Summary {
    std::uint64_t high;
    std::uint64_t inverted_low = ~std::uint64_t{0};
    unsigned inverted_shift = 64;
    unsigned repeats = 0;
    std::array<unsigned, 256> registers{};
  };

  /// As in cuda/table/gpu_hash.cu.
  struct FillResult {
    unsigned overflowed;
    std::uint32_t groups;
  };

  /// Its registers give an estimate within a factor of two of `groups`.
  Summary summary() const {
    Summary result{.high = greatest};
    const double per_register = static_cast<double>(groups) / result.registers.size();
    const auto rank = static_cast<unsigned>(std::log2(std::max(per_register, 1.0))) + 1;
    std::fill_n(result.registers.begin(), std::min<std::size_t>(groups, result.registers.size()),
                rank);
    return result;
  }

  void operator()(std::span<std::byte> destination) const {
    const auto give = [&](const auto& value) {
      std::memcpy(destination.data(), &value, sizeof value);
    };
    switch (destination.size()) {
      case sizeof groups: return give(groups);
      case sizeof(FillResult): return give(FillResult{0, groups});
      case sizeof(Summary): return give(summary());
      default: FAIL() << "there is no script for a read of " << destination.size() << " bytes";
    }
  }
};

constexpr ScriptedKeys dense_keys{100, 99};
constexpr ScriptedKeys sparse_keys{100, ~std::uint64_t{0}};
constexpr ScriptedKeys distinct_keys{1 << 20, ~std::uint64_t{0}};

/// The device memory of one call.
class Buffers {
 public:
  Buffers(DType dtype, std::vector<std::size_t> shape) : shape_(std::move(shape)) {
    const std::size_t size = shape_.size() == 1 ? shape_[0] : shape_[0] * shape_[1];
    input = {buffer(size).data, size, dtype, Memory::device, shape_};
    outputs = {Memory::device, buffer(size), buffer(size), buffer(size), buffer(size)};
    outputs.group_count = static_cast<std::int64_t*>(buffer(1).data);
  }

  InputView input;
  OutputViews outputs;

 private:
  OutputBuffer buffer(std::size_t words) {
    const Allocation& block = blocks_.emplace_back(Memory::device, 8 * words);
    return {block.data(), block.bytes()};
  }

  std::vector<std::size_t> shape_;
  std::vector<Allocation> blocks_;
};

/// Values alone, and every output with padding and a group for each NaN.
std::array<Options, 2> options_in(Order order) {
  return {Options{.order = order},
          Options{order, NanRule::distinct, IndexType::int32, true, true, true, 0, {}, true}};
}

void for_each_call(const std::function<void(DType, std::size_t size, const Options&)>& check) {
  for (const DType dtype : dtypes) {
    for (const std::size_t size : sizes) {
      for (const Order order : orders) {
        for (const Options& options : options_in(order)) {
          SCOPED_TRACE(testing::Message()
                       << "dtype " << static_cast<int>(dtype) << ", size " << size << ", order "
                       << static_cast<int>(order) << ", every output " << options.inverse);
          check(dtype, size, options);
        }
      }
    }
  }
}

/// Makes one call with a workspace of its own, and returns its route.
std::string expect_call_to_finish(const Backend& backend, const Buffers& buffers,
                                  const Options& options, ScriptedKeys keys) {
  std::size_t groups = 0;
  std::string route;
  const Counts counts = count_calls(
      [&] {
        Workspace workspace;
        groups = backend.run(buffers.input, options, buffers.outputs, workspace);
        route = workspace.route();
      },
      keys);
  EXPECT_GE(groups, keys.groups);  // NaNs that are kept apart add to them.
  EXPECT_GT(counts.launches, 0);
  EXPECT_EQ(counts.frees, counts.allocations);
  return route;
}

std::vector<std::string> cuda_backends() {
  std::vector<std::string> names;
  for (const Backend& backend : backends()) {
    if (backend.device == Device::cuda) names.emplace_back(backend.name);
  }
  return names;
}

using NvccBackend = testing::TestWithParam<std::string>;
INSTANTIATE_TEST_SUITE_P(, NvccBackend, testing::ValuesIn(cuda_backends()),
                         [](const auto& backend) { return backend.param; });

TEST_P(NvccBackend, RunsEveryOrderAndWidth) {
  for_each_call([](DType dtype, std::size_t size, const Options& options) {
    for (const ScriptedKeys keys : {dense_keys, sparse_keys}) {
      expect_call_to_finish(find_backend(GetParam()), Buffers(dtype, {size}), options, keys);
    }
  });
}

TEST_P(NvccBackend, RunsPackedAndWideRows) {
  for_each_call([](DType dtype, std::size_t size, Options options) {
    options.axis = 0;
    for (const std::size_t columns : {2, 8}) {
      expect_call_to_finish(find_backend(GetParam()), Buffers(dtype, {size / columns, columns}),
                            options, sparse_keys);
    }
  });
}

TEST(NvccHostCode, TheScriptedKeysReachEveryRoute) {
  const auto route = [](ScriptedKeys keys) {
    return expect_call_to_finish(find_backend("gpu_auto"), Buffers(DType::int64, {sizes.back()}),
                                 {.inverse = true}, keys);
  };
  EXPECT_EQ(route(dense_keys), "direct");
  EXPECT_EQ(route(sparse_keys), "hash");
  EXPECT_EQ(route(distinct_keys), "sort");
}

TEST(NvccHostCode, AWarmAsynchronousCallOnlyQueuesWork) {
  for_each_call([](DType dtype, std::size_t size, const Options& options) {
    const Buffers buffers(dtype, {size});
    Workspace workspace;
    const auto call = [&] { unique_async(buffers.input, options, buffers.outputs, workspace, {}); };
    EXPECT_GT(count_calls(call).allocations, 0);
    const Counts warm = count_calls(call);
    EXPECT_GT(warm.launches, 0);
    EXPECT_EQ(warm.allocations + warm.frees, 0);
    EXPECT_EQ(warm.stream_waits + warm.device_waits, 0);
  });
}

TEST(NvccHostCode, AnEmptyAsynchronousCallOnlyWritesItsCount) {
  Buffers buffers(DType::int64, {1});
  Workspace workspace;
  const InputView empty{.memory = Memory::device};
  EXPECT_EQ(count_calls([&] { unique_async(empty, {}, buffers.outputs, workspace, {}); }).launches,
            1);
}

}  // namespace
}  // namespace uniq::test

// What the library's tests share. CUDA backends run on the host emulator here, never on a GPU.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "common/inputs.hpp"
#include "core/pool.hpp"
#include "uniq/unique.hpp"

namespace uniq::test {

/// Elements of any dtype, as their bits.
using Bits = std::vector<std::uint64_t>;
using Indices = std::vector<std::int64_t>;

struct Outputs {
  Bits values;
  Indices inverse;
  Indices counts;
  Indices first_index;
  Indices offsets;
  /// What the oracle finds wrong with them. Empty if nothing.
  std::string mismatch;
};

constexpr Options all_outputs(Order order = Order::sorted, NanRule nan = NanRule::merge) {
  return {order, nan, IndexType::int64, true, true, true};
}

/// The orders that a kernel is given.
inline constexpr std::array kernel_orders{Order::sorted, Order::first, Order::any};

Outputs run(const Backend& backend, uniqbench::Elements input, const Options& options,
            Workspace& workspace);
Outputs run(const Backend& backend, DType dtype, const Bits& input, const Options& options,
            Workspace& workspace);
Outputs run(const Backend& backend, DType dtype, const Bits& input, const Options& options);

/// Thresholds so low that a few hundred keys cross them all.
Workspace tiny_workspace(std::size_t limit_bytes = SIZE_MAX);

/// However many cores there are.
void on_four_threads(const std::function<void()>& body);

template <class Element>
Bits series(std::size_t size, Element element) {
  Bits bits(size);
  for (std::size_t i = 0; i < size; ++i) bits[i] = element(i);
  return bits;
}

/// `distinct` keys that are spread over 64 bits, each again and again.
Bits scattered(std::size_t size, std::size_t distinct);

Allocation to_device(const Bits& words);

/// Runs gpu_hash with tiny tables on hot, colliding and single keys, under each of so many seeds.
int schedules_that_fail_gpu_hash(int schedules);

/// The library's backends, the peers, and last unique_async in the form of one.
const std::vector<Backend>& subjects();

class EachBackend : public testing::TestWithParam<std::size_t> {
 public:
  void SetUp() override;
  static const Backend& backend() { return subjects().at(GetParam()); }
  static std::string name(const testing::TestParamInfo<std::size_t>& info);
};

}  // namespace uniq::test

#define UNIQ_FOR_EACH_BACKEND(suite)                                                   \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Range<std::size_t>(0, subjects().size()), \
                           EachBackend::name)

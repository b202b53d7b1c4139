// Makes inputs, calls a backend, and checks its answer against the oracle. This header does without
// GoogleTest, so that the mutants need not compile it.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "model/inputs.hpp"
#include "runtime/call_state.hpp"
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

/// Returns a workspace whose thresholds are so low that a few hundred keys cross them all.
Workspace tiny_workspace(std::size_t limit_bytes = SIZE_MAX);

/// Runs `body` in a TBB arena of four threads, however many cores there are.
void on_four_threads(const std::function<void()>& body);

template <class Element>
Bits series(std::size_t size, Element element) {
  Bits bits(size);
  for (std::size_t i = 0; i < size; ++i) bits[i] = element(i);
  return bits;
}

/// Returns `size` keys that cycle through `distinct` values, which are spread over 64 bits.
Bits scattered(std::size_t size, std::size_t distinct);

Allocation to_device(const Bits& words);

/// Runs gpu_hash with tiny tables on hot, colliding and single keys, under `schedules` different
/// schedules. Returns how many gave a wrong answer.
int schedules_that_fail_gpu_hash(int schedules);

/// The library's backends, then the peers, and last unique_async wrapped as a backend.
const std::vector<Backend>& subjects();

/// The CPU backends whose origin is `ours`. They promise more than the baselines do.
std::vector<Backend> our_cpu_backends();

}  // namespace uniq::test

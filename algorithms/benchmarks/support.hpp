#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <span>
#include <vector>

#include "call/hash.hpp"
#include "uniq/unique.hpp"

namespace uniq::benchmarks {

/// Returns `size` keys that are drawn from `values` values. They are spread over all 64 bits unless
/// they are `dense`.
inline std::vector<std::int64_t> drawn_keys(std::size_t size, std::uint64_t values, bool dense) {
  std::vector<std::int64_t> keys(size);
  for (std::size_t i = 0; i < size; ++i) {
    const std::uint64_t value = (detail::hash(i, 1) >> 8) % values;
    keys[i] = static_cast<std::int64_t>(dense ? value : detail::hash(value, 2));
  }
  return keys;
}

/// A call that reuses its workspace and its outputs.
class WarmCall {
 public:
  WarmCall(std::span<const std::int64_t> keys, const Options& options)
      : keys_(keys), options_(options), room_(Memory::host, 3 * keys.size_bytes()) {
    for (int call = 0; call < 3; ++call) (*this)();
  }

  void operator()() {
    const std::size_t bytes = keys_.size_bytes();
    default_backend().run({keys_.data(), keys_.size(), DType::int64}, options_,
                          {.values = {room_.data(), bytes},
                           .inverse = {room_.data() + bytes, bytes},
                           .counts = {room_.data() + 2 * bytes, bytes}},
                          workspace);
  }

  Workspace workspace;

 private:
  std::span<const std::int64_t> keys_;
  Options options_;
  Allocation room_;
};

template <class Body>
double seconds_of(Body&& body) {
  const auto start = std::chrono::steady_clock::now();
  body();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline double median(std::span<double> samples) {
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

}  // namespace uniq::benchmarks

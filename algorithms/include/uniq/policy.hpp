// A rule that picks a backend for each call, as `uniqbench recommend --policy-out` writes it.
// docs/choosing.md describes the file.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <ranges>
#include <string_view>

#include "uniq/unique.hpp"

namespace uniq {

/// A policy never changes, so threads may share one. Copies are cheap.
class Policy {
 public:
  /// Parses the text of a policy file. Throws std::invalid_argument with the line and its fault.
  explicit Policy(std::string_view text);
  /// Reads and parses a file. It also throws std::system_error if the file cannot be read.
  static Policy load(const std::filesystem::path& file);

  /// Returns a backend that can take the call. It falls back to `auto`, or to `gpu_auto` for device
  /// memory, if the policy was not measured for such a call or names a backend that this build
  /// lacks.
  const Backend& choose(const InputView& input, const Options& options = {}) const;

  template <std::ranges::contiguous_range Keys>
  const Backend& choose(const Keys& keys, const Options& options = {}) const {
    using T = std::ranges::range_value_t<Keys>;
    return choose(InputView{std::ranges::data(keys), std::ranges::size(keys), dtype_of<T>()},
                  options);
  }

 private:
  struct Lines;
  std::shared_ptr<const Lines> lines_;
};

/// Estimates the number of groups, as a policy does. It samples about 2 sqrt(n) positions, always
/// the same ones, and the estimate is too low if the keys are skewed. Throws std::invalid_argument
/// unless the keys are numbers in host memory.
std::size_t estimate_distinct(const InputView& input);

}  // namespace uniq

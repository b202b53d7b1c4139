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

/// It never changes, so threads may share one. Copies are cheap.
class Policy {
 public:
  /// From a file's text. Throws std::invalid_argument with the line and its fault.
  explicit Policy(std::string_view text);
  /// The same, or std::system_error if the file cannot be read.
  static Policy load(const std::filesystem::path& file);

  /// A backend that can take the call. That is `auto`, or `gpu_auto` for device memory, wherever
  /// the policy was not measured or names a backend that this build lacks.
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

/// What a policy takes for the number of groups. It looks at about 2 sqrt(n) places, always the
/// same ones, and is too low if the keys are skewed. Throws std::invalid_argument unless they are
/// numbers in host memory.
std::size_t estimate_distinct(const InputView& input);

}  // namespace uniq

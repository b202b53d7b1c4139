#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "common/elements.hpp"
#include "oracle/reference.hpp"
#include "uniq/views.hpp"

namespace uniqbench {

/// What a backend returned. Nothing in it is trusted.
struct Answer {
  std::int64_t groups = 0;
  std::array<std::span<const std::byte>, 4> outputs{};  ///< Indexed by uniq::Output.
};

/// The size that an output must have: 0 if it is not asked for.
std::size_t output_bytes(uniq::Output output, uniq::DType dtype, const uniq::Options& options,
                         std::size_t size, std::size_t groups);

/// Compares bits, and describes the first difference: its output, position, expected and actual
/// value. `reference` is for the same input, order and NaN rule.
std::optional<std::string> find_mismatch(Elements input, const uniq::Options& options,
                                         const Reference& reference, const Answer& answer);

}  // namespace uniqbench

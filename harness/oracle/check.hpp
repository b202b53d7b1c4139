// Checks a backend's answer against the reference.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "model/elements.hpp"
#include "oracle/reference.hpp"
#include "uniq/detail/kernel.hpp"
#include "uniq/views.hpp"

namespace uniqbench {

/// What a backend returned. Nothing in it is trusted.
struct Answer {
  std::int64_t groups = 0;
  std::array<std::span<const std::byte>, uniq::output_count>
      outputs{};  ///< Indexed by uniq::Output.
};

/// The bytes of each output, indexed by uniq::Output. 0 for an output that is not asked for.
using OutputSizes = std::array<std::size_t, uniq::output_count>;

/// The sizes that a correct answer has.
OutputSizes output_sizes(Elements input, const uniq::Options& options, const Reference& reference);
/// The sizes for a given number of groups, taking strings to have the input's mean length. It reads
/// no element of the input.
OutputSizes output_sizes(Elements input, const uniq::Options& options, std::size_t groups);
/// The sizes if every element is distinct, which no answer can exceed.
OutputSizes most_output_sizes(Elements input, const uniq::Options& options);

/// Compares bits, and describes the first difference: its output, position, expected and actual
/// value. `reference` is for the same input and options.
std::optional<std::string> find_mismatch(Elements input, const uniq::Options& options,
                                         const Reference& reference, const Answer& answer);

/// Adds the input's number to the text of a fault, if there are several inputs.
std::string in_input(const std::string& fault, std::size_t input, std::size_t inputs);

}  // namespace uniqbench

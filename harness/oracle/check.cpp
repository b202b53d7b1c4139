#include "oracle/check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "common/request.hpp"

namespace uniqbench {
namespace {

using uniq::Output;
using Mismatch = std::optional<std::string>;

template <class KeyOf>
std::vector<std::int64_t> ordered_by(std::size_t size, KeyOf key_of) {
  std::vector<std::int64_t> order(size);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, key_of);
  return order;
}

class Checker {
 public:
  Checker(Elements input, const uniq::Options& options, const Reference& reference,
          const Answer& answer)
      : input_(input),
        options_(options),
        reference_(reference),
        answer_(answer),
        groups_(reference.counts.size()) {}

  Mismatch check() {
    if (Mismatch found = check_sizes()) return found;
    if (options_.order == uniq::Order::any) {
      if (Mismatch found = match_groups()) return found;
    }
    for (std::size_t group = 0; group < groups_; ++group) {
      if (Mismatch found = check_group(group)) return found;
    }
    for (std::size_t i = 0; options_.inverse && i < input_.size(); ++i) {
      const std::int64_t expected = place_of(reference_.inverse[i]);
      if (index(Output::inverse, i) != expected) return differs(Output::inverse, i, expected);
    }
    return std::nullopt;
  }

 private:
  std::span<const std::byte> bytes(Output output) const {
    return answer_.outputs.at(static_cast<std::size_t>(output));
  }

  std::uint64_t value(std::size_t at) const {
    return Elements{input_.dtype, bytes(Output::values)}.bits(at);
  }

  std::uint64_t expected_value(std::size_t group) const {
    return input_.bits(reference_.first_index[group]);
  }

  std::int64_t index(Output output, std::size_t at) const {
    if (options_.index_type == uniq::IndexType::int32) {
      return static_cast<std::int32_t>(Elements{uniq::DType::int32, bytes(output)}.bits(at));
    }
    return static_cast<std::int64_t>(Elements{uniq::DType::int64, bytes(output)}.bits(at));
  }

  /// Where the answer has the reference's group.
  std::int64_t place_of(std::size_t group) const {
    return places_.empty() ? static_cast<std::int64_t>(group) : places_[group];
  }

  template <class Expected>
  std::string differs(Output output, std::size_t at, const Expected& expected) const {
    const std::string actual = output == Output::values ? element_text(input_.dtype, value(at))
                                                        : std::to_string(index(output, at));
    return fmt::format("{}[{}]: expected {}, got {}", name_of(output), at, expected, actual);
  }

  Mismatch check_sizes() const {
    if (answer_.groups != std::ssize(reference_.counts)) {
      return fmt::format("number of groups: expected {}, got {}", groups_, answer_.groups);
    }
    for (const Output output : all_values<Output>()) {
      const std::size_t expected =
          output_bytes(output, input_.dtype, options_, input_.size(), groups_);
      if (bytes(output).size() != expected) {
        return fmt::format("{}: expected {} bytes, got {}", name_of(output), expected,
                           bytes(output).size());
      }
    }
    return std::nullopt;
  }

  /// Pairs each group of the reference with a place of its own in the answer. The comparison that
  /// follows passes only if the answer is the reference in that order.
  Mismatch match_groups() {
    places_.resize(groups_);
    if (options_.inverse) return match_by_inverse();
    if (options_.first_index) {
      places_ = ordered_by(groups_, [&](std::size_t at) { return index(Output::first_index, at); });
      return std::nullopt;
    }
    // Groups with the same bits are single NaNs, which nothing asked for can tell apart.
    const auto ours = ordered_by(groups_, [&](std::size_t group) { return expected_value(group); });
    const auto theirs = ordered_by(groups_, [&](std::size_t at) { return value(at); });
    for (std::size_t i = 0; i < groups_; ++i) places_[ours[i]] = theirs[i];
    return std::nullopt;
  }

  Mismatch match_by_inverse() {
    std::vector<bool> taken(groups_);
    for (std::size_t group = 0; group < groups_; ++group) {
      const std::size_t first = reference_.first_index[group];
      const std::int64_t place = index(Output::inverse, first);
      if (place < 0 || place >= answer_.groups || taken[place]) {
        return differs(Output::inverse, first, fmt::format("an unused group below {}", groups_));
      }
      taken[place] = true;
      places_[group] = place;
    }
    return std::nullopt;
  }

  Mismatch check_group(std::size_t group) const {
    const std::size_t at = place_of(group);
    if (value(at) != expected_value(group)) {
      return differs(Output::values, at, element_text(input_.dtype, expected_value(group)));
    }
    if (options_.counts && index(Output::counts, at) != reference_.counts[group]) {
      return differs(Output::counts, at, reference_.counts[group]);
    }
    if (options_.first_index && index(Output::first_index, at) != reference_.first_index[group]) {
      return differs(Output::first_index, at, reference_.first_index[group]);
    }
    return std::nullopt;
  }

  Elements input_;
  const uniq::Options& options_;
  const Reference& reference_;
  const Answer& answer_;
  std::size_t groups_;
  std::vector<std::int64_t> places_;  ///< Only for `any` order.
};

}  // namespace

std::size_t output_bytes(Output output, uniq::DType dtype, const uniq::Options& options,
                         std::size_t size, std::size_t groups) {
  if (!wants(options, output)) return 0;
  if (output == Output::values) return groups * uniq::size_of(dtype);
  return (output == Output::inverse ? size : groups) * uniq::size_of(options.index_type);
}

Mismatch find_mismatch(Elements input, const uniq::Options& options, const Reference& reference,
                       const Answer& answer) {
  return Checker(input, options, reference, answer).check();
}

}  // namespace uniqbench

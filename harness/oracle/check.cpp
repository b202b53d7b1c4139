#include "oracle/check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>
#include <vector>

#include "model/blocks.hpp"
#include "model/call_settings.hpp"

namespace uniqbench {
namespace {

using uniq::Output;
using Mismatch = std::optional<std::string>;

template <class Less>
std::vector<std::int64_t> ordered_by(std::size_t size, Less less) {
  std::vector<std::int64_t> order(size);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, less);
  return order;
}

/// Whether no element of the dtype is nearer to the number than the one with these bits.
bool is_nearest(uniq::DType dtype, std::uint64_t bits, const uniq::FillValue& value) {
  const auto number = std::visit([](auto any) { return static_cast<long double>(any); }, value);
  if (kind_of(dtype) == DTypeKind::signed_integer) return signed_value(dtype, bits) == number;
  if (kind_of(dtype) != DTypeKind::floating) return bits == number;
  const double own = float_value(dtype, bits);
  if (std::isnan(number)) return std::isnan(own);
  if (std::signbit(own) != std::signbit(number)) return false;
  if (std::isinf(number) || !std::isfinite(own)) return own == number;
  // The number must lie between the points halfway to the two neighbours.
  const long double size = std::abs(own);
  const long double below = own == 0 ? 0 : std::abs(float_value(dtype, bits - 1));
  const long double next = std::abs(float_value(dtype, bits + 1));
  const long double above = std::isinf(next) ? 2 * size - below : next;
  return (below + size) / 2 <= std::abs(number) && std::abs(number) <= (size + above) / 2;
}

class Checker {
 public:
  Checker(Elements input, const uniq::Options& options, const Reference& reference,
          const Answer& answer)
      : input_(input, options.axis),
        values_(input_),
        options_(options),
        reference_(reference),
        answer_(answer),
        groups_(reference.counts.size()) {}

  Mismatch check() {
    if (Mismatch found = check_sizes()) return found;
    if (Mismatch found = open_values()) return found;
    // If groups may be cut off, `any` order is first order.
    if (options_.order == uniq::Order::any &&
        options_.size.value_or(input_.count) >= input_.count) {
      if (Mismatch found = match_groups()) return found;
    }
    const std::size_t kept = std::min(groups_, values_.count);
    if (Mismatch found = find_first(kept, [&](std::size_t at) { return check_group(at); })) {
      return found;
    }
    for (std::size_t at = groups_; at < values_.count; ++at) {
      if (Mismatch found = check_padding(at)) return found;
    }
    if (Mismatch found = check_inverse()) return found;
    if (Mismatch found = check_positions()) return found;
    return check_group_offsets();
  }

 private:
  std::span<const std::byte> bytes(Output output) const {
    return answer_.outputs.at(index_of(output));
  }

  std::size_t first_of(std::size_t group) const { return reference_.first_index[group]; }

  std::int64_t index(Output output, std::size_t at) const {
    if (options_.index_type == uniq::IndexType::int32) {
      return static_cast<std::int32_t>(Elements{uniq::DType::int32, bytes(output)}.bits(at));
    }
    return static_cast<std::int64_t>(Elements{uniq::DType::int64, bytes(output)}.bits(at));
  }

  /// The place in the answer of one of the reference's groups.
  std::int64_t place_of(std::size_t group) const {
    return places_.empty() ? static_cast<std::int64_t>(group) : places_[group];
  }

  template <class Expected>
  std::string differs(Output output, std::size_t at, const Expected& expected) const {
    const std::string actual =
        output == Output::values ? values_.text(at) : std::to_string(index(output, at));
    return fmt::format("{}[{}]: expected {}, got {}", name_of(output), at, expected, actual);
  }

  Mismatch check_sizes() const {
    if (answer_.groups != std::ssize(reference_.counts)) {
      return fmt::format("number of groups: expected {}, got {}", groups_, answer_.groups);
    }
    const OutputSizes sizes = output_sizes(input_.array, options_, reference_);
    for (const Output output : all_values<Output>()) {
      const std::size_t expected = sizes.at(index_of(output));
      if (bytes(output).size() != expected) {
        return fmt::format("{}: expected {} bytes, got {}", name_of(output), expected,
                           bytes(output).size());
      }
    }
    return std::nullopt;
  }

  /// Prepares to read the values. The offsets of strings are copied and checked first, because bad
  /// ones would lead to reads out of bounds.
  Mismatch open_values() {
    values_.count = output_length(options_, input_.count, groups_);
    // Padding has columns even if the input has no rows. They all hold the same, in any order.
    if (input_.count == 0) values_.inner = columns_of(input_.array, options_.axis);
    values_.array = {input_.array.dtype, bytes(Output::values)};
    if (input_.array.dtype != uniq::DType::string) return std::nullopt;
    const Elements given{uniq::DType::int64, bytes(Output::offsets)};
    const std::int64_t end = std::ssize(values_.array.bytes);
    for (std::size_t at = 0; at < given.size(); ++at) {
      const auto offset = static_cast<std::int64_t>(given.bits(at));
      const std::int64_t after_last = at == 0 ? 0 : offsets_.back();
      const std::int64_t least = at >= std::min(groups_, values_.count) ? end : after_last;
      const std::int64_t most = at == 0 ? 0 : end;
      if (offset < least || offset > most) {
        return fmt::format("offsets[{}]: expected {} to {}, got {}", at, least, most, offset);
      }
      offsets_.push_back(offset);
    }
    values_.array.offsets = offsets_;
    return std::nullopt;
  }

  /// For `any` order: gives each of the reference's groups a different place in the answer. The
  /// comparison that follows then passes only if the answer is a permutation of the reference.
  Mismatch match_groups() {
    places_.resize(groups_);
    if (options_.inverse) return match_by_inverse();
    if (options_.positions) return match_by_positions();
    if (options_.first_index) {
      places_ = ordered_by(groups_, [&](std::size_t a, std::size_t b) {
        return index(Output::first_index, a) < index(Output::first_index, b);
      });
      return std::nullopt;
    }
    // Two groups have the same bits only if they hold a NaN that is kept distinct. No requested
    // output tells them apart, so either pairing is right.
    const auto ours = ordered_by(groups_, [&](std::size_t a, std::size_t b) {
      if (segment_of(a) != segment_of(b)) return a < b;
      return input_.compare_bytes(first_of(a), input_, first_of(b)) < 0;
    });
    const auto theirs = ordered_by(groups_, [&](std::size_t a, std::size_t b) {
      if (segment_of(a) != segment_of(b)) return a < b;
      return values_.compare_bytes(a, values_, b) < 0;
    });
    for (std::size_t i = 0; i < groups_; ++i) places_[ours[i]] = theirs[i];
    return std::nullopt;
  }

  Mismatch match_by_inverse() {
    std::vector<bool> taken(groups_);
    for (std::size_t group = 0; group < groups_; ++group) {
      const std::size_t first = reference_.first_index[group];
      const std::int64_t position = index(Output::inverse, first);
      if (position < 0 || position >= answer_.groups || taken[position]) {
        return differs(Output::inverse, first, fmt::format("an unused group below {}", groups_));
      }
      taken[position] = true;
      places_[group] = position;
    }
    return std::nullopt;
  }

  Mismatch match_by_positions() {
    std::vector<bool> taken(groups_);
    for (std::size_t place = 0, at = 0; place < groups_; ++place) {
      const auto position = static_cast<std::size_t>(index(Output::positions, at));
      if (position >= input_.count || taken[reference_.inverse[position]]) {
        return differs(Output::positions, at, "the first position of another group");
      }
      const std::size_t group = reference_.inverse[position];
      taken[group] = true;
      places_[group] = static_cast<std::int64_t>(place);
      at += reference_.counts[group];
    }
    return std::nullopt;
  }

  /// Tells the segments apart that hold the groups at two places. It is 0 without segments.
  std::ptrdiff_t segment_of(std::size_t place) const {
    const auto& offsets = reference_.group_offsets;
    return std::ranges::upper_bound(offsets, static_cast<std::int64_t>(place)) - offsets.begin();
  }

  bool is_copy(std::size_t at, std::size_t item) const {
    // In sorted order these reads miss the cache. Comparing integers lets the misses overlap, and a
    // call of memcmp would not.
    if (input_.array.dtype != uniq::DType::string && input_.columns() == 1) {
      return values_.array.bits(at) == input_.array.bits(item);
    }
    return values_.compare_bytes(at, input_, item) == 0;
  }

  Mismatch check_group(std::size_t group) const {
    const std::size_t at = place_of(group);
    if (at != group && segment_of(at) != segment_of(group)) {
      return differs(Output::values, at, "a group of the segment that this place belongs to");
    }
    if (!is_copy(at, first_of(group))) {
      return differs(Output::values, at, input_.text(first_of(group)));
    }
    if (options_.counts && index(Output::counts, at) != reference_.counts[group]) {
      return differs(Output::counts, at, reference_.counts[group]);
    }
    if (options_.first_index && index(Output::first_index, at) != reference_.first_index[group]) {
      return differs(Output::first_index, at, reference_.first_index[group]);
    }
    return std::nullopt;
  }

  Mismatch check_padding(std::size_t at) const {
    constexpr std::string_view zeros = "zeros as padding";
    const bool repeats = options_.pad_with_first && groups_ > 0;
    if (options_.fill_value) {
      if (!is_filled(at)) return differs(Output::values, at, fill_text(*options_.fill_value));
    } else if (repeats) {
      if (values_.compare_bytes(at, values_, 0) != 0) {
        return differs(Output::values, at, values_.text(0));
      }
    } else if (!is_zero(at)) {
      return differs(Output::values, at, zeros);
    }
    if (options_.counts && index(Output::counts, at) != 0) {
      return differs(Output::counts, at, zeros);
    }
    if (!options_.first_index) return std::nullopt;
    const std::int64_t first = repeats ? index(Output::first_index, 0) : 0;
    if (index(Output::first_index, at) == first) return std::nullopt;
    return differs(Output::first_index, at, repeats ? std::to_string(first) : zeros);
  }

  bool is_zero(std::size_t at) const {
    for (std::size_t part = 0; part < values_.outer; ++part) {
      if (values_.part(at, part).find_first_not_of('\0') != std::string_view::npos) return false;
    }
    return true;
  }

  bool is_filled(std::size_t at) const {
    for (std::size_t column = 0; column < values_.columns(); ++column) {
      const std::uint64_t bits = values_.array.bits(values_.position(at, column));
      if (!is_nearest(values_.array.dtype, bits, options_.fill_value.value_or(0))) return false;
    }
    return true;
  }

  /// Whether the inverse has the reference's own numbers. This loop is many times faster than the
  /// one that finds the place of a difference.
  template <class Index>
  bool has_same_inverse() const {
    const std::byte* given = bytes(Output::inverse).data();
    std::int64_t differing_bits = 0;
    for (const std::int64_t expected : reference_.inverse) {
      Index actual = 0;
      std::memcpy(&actual, std::exchange(given, given + sizeof actual), sizeof actual);
      differing_bits |= actual ^ expected;
    }
    return differing_bits == 0;
  }

  Mismatch check_inverse() const {
    if (!options_.inverse) return std::nullopt;
    const bool is_narrow = options_.index_type == uniq::IndexType::int32;
    if (places_.empty() &&
        (is_narrow ? has_same_inverse<std::int32_t>() : has_same_inverse<std::int64_t>())) {
      return std::nullopt;
    }
    return find_first(input_.count, [&](std::size_t i) -> Mismatch {
      const std::int64_t expected = place_of(reference_.inverse[i]);
      if (index(Output::inverse, i) == expected) return std::nullopt;
      return differs(Output::inverse, i, expected);
    });
  }

  Mismatch check_positions() const {
    if (!options_.positions) return std::nullopt;
    std::vector<std::int64_t> next(groups_);  // For each place, where its next position belongs.
    for (std::size_t group = 0; group < groups_; ++group) {
      next[place_of(group)] = reference_.counts[group];
    }
    std::exclusive_scan(next.begin(), next.end(), next.begin(), std::int64_t{0});
    for (std::size_t i = 0; i < input_.count; ++i) {
      const std::size_t at = next[place_of(reference_.inverse[i])]++;
      if (std::cmp_not_equal(index(Output::positions, at), i)) {
        return differs(Output::positions, at, i);
      }
    }
    return std::nullopt;
  }

  Mismatch check_group_offsets() const {
    for (std::size_t at = 0; at < reference_.group_offsets.size(); ++at) {
      if (index(Output::group_offsets, at) != reference_.group_offsets[at]) {
        return differs(Output::group_offsets, at, reference_.group_offsets[at]);
      }
    }
    return std::nullopt;
  }

  Items input_;
  Items values_;
  std::vector<std::int64_t> offsets_;
  const uniq::Options& options_;
  const Reference& reference_;
  const Answer& answer_;
  std::size_t groups_;
  std::vector<std::int64_t> places_;  ///< Only for `any` order.
};

}  // namespace

Mismatch find_mismatch(Elements input, const uniq::Options& options, const Reference& reference,
                       const Answer& answer) {
  return Checker(input, options, reference, answer).check();
}

std::string in_input(const std::string& fault, std::size_t input, std::size_t inputs) {
  return inputs == 1 ? fault : fmt::format("{} (input {} of {})", fault, input + 1, inputs);
}

}  // namespace uniqbench

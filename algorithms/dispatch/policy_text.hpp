// The lines of a policy file.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace uniq::detail {

inline constexpr std::size_t max_policy_bytes = std::size_t{1} << 20;

/// A range that includes both of its ends.
struct Bounds {
  double low = 0;
  double high = std::numeric_limits<double>::infinity();

  bool holds(double value) const { return low <= value && value <= high; }
  friend bool operator==(const Bounds&, const Bounds&) = default;
};

/// The conditions of one line. A condition that the line leaves out is met by every call.
struct PolicyLine {
  std::string backend{};
  // These sets have one bit for each value of their enum.
  std::uint32_t dtypes = ~0U;
  std::uint32_t orders = ~0U;
  Bounds threads{};
  Bounds size{};
  Bounds distinct{};
  Bounds duplicates{};
};

struct PolicyText {
  std::vector<PolicyLine> measured;
  std::vector<PolicyLine> uses;
};

/// Throws std::invalid_argument.
PolicyText parse_policy(std::string_view text);

}  // namespace uniq::detail

#include "report/policy_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "report/terminal.hpp"

namespace uniqbench {
namespace {

/// A measurement stands for sizes and distinct counts this many times smaller and larger. Otherwise
/// a policy that was fitted to one file would apply to no other.
constexpr double reach = 2;

std::string value_text(Feature feature, double value) {
  if (feature == Feature::dtype) return name_of(static_cast<uniq::DType>(static_cast<int>(value)));
  if (feature == Feature::order) return name_of(static_cast<uniq::Order>(static_cast<int>(value)));
  return fmt::format("{:.14g}", value);
}

std::string range_text(const std::vector<Features>& group, Feature feature) {
  const auto [low, high] =
      std::ranges::minmax(group, {}, [&](const Features& features) { return features[feature]; });
  const double least = std::ceil(low[feature] / reach);
  const double most = high[feature] * reach;
  if (feature == Feature::size) return fmt::format("size={:.0f}..{:.0f}", least, most);
  // The estimate is good to about one digit, so the range is rounded outwards to one. More ranges
  // are then equal, and share a line.
  const auto unit = [](double value) { return std::pow(10, std::floor(std::log10(value))); };
  return fmt::format("{}={:.0f}..{:.0f}", name_of(feature),
                     std::floor(least / unit(least)) * unit(least),
                     std::ceil(most / unit(most)) * unit(most));
}

std::string comment(const std::string& text) {
  std::string lines;
  bool starts_line = true;
  for (const char c : wrap(text, 1, 1)) {
    if (starts_line) lines += '#';
    lines += c;
    starts_line = c == '\n';
  }
  return lines;
}

}  // namespace

std::vector<std::string> measured_ranges(const FittedPolicy& policy) {
  std::map<std::tuple<double, double, double>, std::vector<Features>> groups;
  for (const Features& features : policy.measured) {
    groups[{features[Feature::dtype], features[Feature::order], features[Feature::threads]}]
        .push_back(features);
  }
  // Orders that agree in all else share a line, and then so do dtypes.
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> orders;
  for (const auto& [key, group] : groups) {
    const auto [dtype, order, threads] = key;
    const std::string rest =
        fmt::format("threads={:.0f} {} {}", threads, range_text(group, Feature::size),
                    range_text(group, Feature::distinct));
    orders[{value_text(Feature::dtype, dtype), rest}].push_back(value_text(Feature::order, order));
  }
  std::map<std::string, std::vector<std::string>> dtypes;
  for (const auto& [key, list] : orders) {
    dtypes[fmt::format("order={} {}", fmt::join(list, ","), key.second)].push_back(key.first);
  }
  std::vector<std::string> ranges;
  ranges.reserve(dtypes.size());
  for (const auto& [rest, list] : dtypes) {
    ranges.push_back(fmt::format("dtype={} {}", fmt::join(list, ","), rest));
  }
  return ranges;
}

std::string held_out_text(const FittedPolicy& policy) {
  if (!policy.held_out) {
    return fmt::format("It was fitted to {}, and is untested on others: that test needs {}.",
                       counted(policy.workloads, "workload"), FittedPolicy::least_held_out);
  }
  std::string text = fmt::format(
      "On workloads that it was not fitted to, it takes {:.3f}x the time of the library's best "
      "backend, as a geometric mean",
      *policy.held_out);
  if (policy.held_out_without_auto) {
    text += fmt::format("; {:.3f}x with auto left out", *policy.held_out_without_auto);
  }
  return text + ".";
}

std::string policy_file(const FittedPolicy& policy, const std::string& origin) {
  std::string text = "uniq-policy 1\n" + comment(origin) + comment(held_out_text(policy)) +
                     "\n# A call that meets none of these gets auto.\n";
  for (const std::string& range : measured_ranges(policy)) text += "measured " + range + "\n";
  text += "\n# The first that it meets decides.\n";
  for (const Rule& rule : policy.rules) {
    text += "use " + rule.backend;
    for (const Condition& condition : rule.conditions) {
      text +=
          fmt::format(" {}={}{}", name_of(condition.feature), condition.is_equality() ? "" : "..",
                      value_text(condition.feature, condition.value));
    }
    text += '\n';
  }
  return text;
}

}  // namespace uniqbench

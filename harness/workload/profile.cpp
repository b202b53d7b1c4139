#include "workload/profile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "model/items.hpp"
#include "uniq/policy.hpp"

namespace uniqbench {
namespace {

using Calls = std::span<const CountedKeys>;

void add_skew(KeyProfile& profile, Calls calls) {
  double keys = 0;
  double top_key = 0;
  double top_percent = 0;
  for (const CountedKeys& call : calls) {
    if (call.counts.empty()) continue;
    std::vector counts(call.counts.begin(), call.counts.end());
    const auto top_end = counts.begin() + (std::ssize(counts) + 99) / 100;
    std::ranges::nth_element(counts, top_end - 1, std::greater());
    keys += std::accumulate(counts.begin(), counts.end(), 0.0);
    top_key += static_cast<double>(*std::max_element(counts.begin(), top_end));
    top_percent += std::accumulate(counts.begin(), top_end, 0.0);
  }
  if (keys == 0) return;
  profile.top_key = top_key / keys;
  profile.top_percent = top_percent / keys;
}

template <class ValueAt>
void add_order(KeyProfile& profile, Calls calls, ValueAt value_at) {
  using Value = decltype(value_at(calls[0].keys, 0));
  std::optional<std::pair<Value, Value>> range;
  std::size_t neighbours = 0;
  std::size_t rises = 0;
  for (const CountedKeys& call : calls) {
    Value before{};
    for (std::size_t i = 0, size = call.keys.size(); i < size; ++i) {
      const Value value = value_at(call.keys, i);
      neighbours += i > 0 ? 1 : 0;
      rises += i > 0 && before <= value ? 1 : 0;
      before = value;
      if ((value <=> before) == std::partial_ordering::unordered) continue;  // A NaN.
      if (!range) range.emplace(value, value);
      range = std::pair(std::min(range->first, value), std::max(range->second, value));
    }
  }
  if (neighbours > 0) {
    profile.ascending = static_cast<double>(rises) / static_cast<double>(neighbours);
  }
  // Strings are left out, because a user's text may be private and reports get passed around.
  if (range && std::is_arithmetic_v<Value>) {
    profile.least = fmt::format("{}", range->first);
    profile.greatest = fmt::format("{}", range->second);
  }
}

template <class CountOf>
CountRange range_over(Calls calls, CountOf count_of) {
  std::vector<std::size_t> counts(calls.size());
  std::ranges::transform(calls, counts.begin(), count_of);
  const auto [least, most] = std::ranges::minmax(counts);
  return {least,
          std::accumulate(counts.begin(), counts.end(), 0.0) / static_cast<double>(counts.size()),
          most};
}

CountRange estimates_over(Calls calls, std::optional<int> axis) {
  const Elements& first = calls[0].keys;
  if (first.dtype == uniq::DType::string || Items(first, axis).columns() != 1) return {};
  return range_over(calls, [](const CountedKeys& call) {
    return uniq::estimate_distinct({call.keys.bytes.data(), call.keys.size(), call.keys.dtype});
  });
}

}  // namespace

KeyProfile profile_of(Calls calls, std::optional<int> axis) {
  KeyProfile profile;
  add_skew(profile, calls);
  if (Items(calls[0].keys, axis).columns() != 1) return profile;

  switch (kind_of(calls[0].keys.dtype)) {
    case DTypeKind::string:
      add_order(profile, calls, [](const Elements& keys, std::size_t i) { return keys.string(i); });
      break;
    case DTypeKind::floating:
      add_order(profile, calls, [](const Elements& keys, std::size_t i) {
        return float_value(keys.dtype, keys.bits(i));
      });
      break;
    case DTypeKind::signed_integer:
      add_order(profile, calls, [](const Elements& keys, std::size_t i) {
        return signed_value(keys.dtype, keys.bits(i));
      });
      break;
    case DTypeKind::boolean:
    case DTypeKind::unsigned_integer:
      add_order(profile, calls, [](const Elements& keys, std::size_t i) { return keys.bits(i); });
      break;
  }
  profile.estimated_distinct = std::llround(estimates_over(calls, axis).mean);
  return profile;
}

StreamProfile stream_profile_of(Calls calls, std::optional<int> axis) {
  return {range_over(calls, [&](const CountedKeys& call) { return Items(call.keys, axis).count; }),
          range_over(calls, &CountedKeys::distinct), estimates_over(calls, axis)};
}

}  // namespace uniqbench

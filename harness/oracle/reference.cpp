#include "oracle/reference.hpp"

#include <tbb/parallel_sort.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace uniqbench {
namespace {

using uniq::NanRule;

/// Sorts the elements by value and then position, and starts a new group wherever one differs from
/// the one before.
template <class ValueOf, class Less, class Same>
Reference group_sorted(Elements input, ValueOf value_of, Less less, Same same) {
  struct Item {
    decltype(value_of(0)) value;
    std::size_t position;
  };
  std::vector<Item> items;
  items.reserve(input.size());
  for (std::size_t i = 0; i < input.size(); ++i) items.push_back({value_of(input.bits(i)), i});
  const auto before = [&](const Item& a, const Item& b) {
    return less(a.value, b.value) || (!less(b.value, a.value) && a.position < b.position);
  };
#ifdef UNIQ_THREAD_SANITIZER
  std::ranges::sort(items, before);  // It cannot see the synchronisation inside TBB.
#else
  tbb::parallel_sort(items, before);
#endif

  Reference result;
  result.inverse.resize(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i == 0 || !same(items[i - 1].value, items[i].value)) {
      result.first_index.push_back(static_cast<std::int64_t>(items[i].position));
      result.counts.push_back(0);
    }
    ++result.counts.back();
    result.inverse[items[i].position] = std::ssize(result.counts) - 1;
  }
  return result;
}

Reference group_floats(Elements input, NanRule nan) {
  if (nan == NanRule::bitwise) {
    // IEEE totalOrder: by sign, then by magnitude, descending among the negative.
    const std::uint64_t sign = float_format(input.dtype).sign();
    const auto less = [sign](std::uint64_t a, std::uint64_t b) {
      const bool a_negative = (a & sign) != 0;
      const bool b_negative = (b & sign) != 0;
      if (a_negative != b_negative) return a_negative;
      return a_negative ? a > b : a < b;
    };
    return group_sorted(input, [](std::uint64_t bits) { return bits; }, less, std::equal_to{});
  }
  return group_sorted(
      input, [&](std::uint64_t bits) { return float_value(input.dtype, bits); },
      [](double a, double b) { return a < b || (!std::isnan(a) && std::isnan(b)); },
      [nan](double a, double b) {
        return a == b || (nan == NanRule::merge && std::isnan(a) && std::isnan(b));
      });
}

Reference in_sorted_order(Elements input, NanRule nan) {
  const auto group_by = [&](auto value_of) {
    return group_sorted(input, value_of, std::less{}, std::equal_to{});
  };
  switch (kind_of(input.dtype)) {
    case Kind::boolean: return group_by([](std::uint64_t bits) { return bits != 0; });
    case Kind::unsigned_integer: return group_by([](std::uint64_t bits) { return bits; });
    case Kind::signed_integer:
      return group_by([&](std::uint64_t bits) { return signed_value(input.dtype, bits); });
    case Kind::floating: break;
  }
  return group_floats(input, nan);
}

Reference in_first_order(const Reference& sorted) {
  Reference result;
  result.inverse.reserve(sorted.inverse.size());
  std::vector<std::int64_t> new_number(sorted.counts.size(), -1);
  for (const std::int64_t group : sorted.inverse) {
    if (new_number[group] < 0) {
      new_number[group] = std::ssize(result.counts);
      result.counts.push_back(sorted.counts[group]);
      result.first_index.push_back(sorted.first_index[group]);
    }
    result.inverse.push_back(new_number[group]);
  }
  return result;
}

}  // namespace

Reference compute_reference(Elements input, uniq::Order order, NanRule nan) {
  Reference sorted = in_sorted_order(input, nan);
  if (order == uniq::Order::sorted) return sorted;
  return in_first_order(sorted);
}

}  // namespace uniqbench

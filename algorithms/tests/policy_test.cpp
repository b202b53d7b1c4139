#include "uniq/policy.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>
#include <string>
#include <system_error>
#include <vector>

namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

template <class T = std::int64_t>
std::vector<T> shuffled_keys(std::size_t size, std::size_t distinct) {
  std::vector<T> keys(size);
  for (std::size_t i = 0; i < size; ++i) keys[i] = static_cast<T>(i % distinct);
  std::ranges::shuffle(keys, std::mt19937(1));
  return keys;
}

constexpr std::string_view sample_policy =
    "\xEF\xBB\xBF# A comment.\r\n"
    "uniq-policy 1\r\n\r\n"
    "measured dtype=int32,int64 order=sorted,first threads=1..2 size=100..1e5\r\n"
    "use std_set\tdtype=int32  # Another.\r\n"
    "use std_sort order=first\r\n"
    "use direct threads=2\r\n"
    "use simd_sort size=..1000\r\n"
    "use flat_hash estimated_distinct=..50\r\n"
    "use partitioned_hash estimated_duplicates=..0.5";

TEST(Policy, TheFirstRuleThatACallMeetsDecides) {
  const uniq::Policy policy(sample_policy);
  const uniq::Options one{.threads = 1};
  EXPECT_EQ(policy.choose(shuffled_keys<std::int32_t>(500, 5), one).name, "std_set");
  EXPECT_EQ(policy.choose(shuffled_keys(500, 5), {.order = uniq::Order::first, .threads = 1}).name,
            "std_sort");
  EXPECT_EQ(policy.choose(shuffled_keys(500, 5), {.threads = 2}).name, "direct");
  EXPECT_EQ(policy.choose(shuffled_keys(1000, 5), one).name, "simd_sort");
  EXPECT_EQ(policy.choose(shuffled_keys(1001, 5), one).name, "flat_hash");
  EXPECT_EQ(policy.choose(shuffled_keys(50'000, 50'000), one).name, "partitioned_hash");
  EXPECT_EQ(policy.choose(shuffled_keys(50'000, 500), one).name, "auto");
}

TEST(Policy, FallsBackWhereItWasNotMeasured) {
  const uniq::Policy policy(sample_policy);
  const uniq::Options one{.threads = 1};
  const auto keys = shuffled_keys(500, 5);
  EXPECT_EQ(policy.choose(shuffled_keys(99, 5), one).name, "auto");
  EXPECT_EQ(policy.choose(shuffled_keys(100'001, 5), one).name, "auto");
  EXPECT_EQ(policy.choose(shuffled_keys<float>(500, 5), one).name, "auto");
  EXPECT_EQ(policy.choose(keys, {.threads = 3}).name, "auto");
  EXPECT_EQ(policy.choose(keys, {.order = uniq::Order::any, .threads = 1}).name, "auto");
  const std::array<std::size_t, 2> shape{250, 2};
  uniq::InputView view{keys.data(), keys.size(), uniq::DType::int64, uniq::Memory::host, shape};
  EXPECT_EQ(policy.choose(view, one).name, "simd_sort");
  EXPECT_EQ(policy.choose(view, {.threads = 1, .axis = 0}).name, "auto");
  view.memory = uniq::Memory::device;
  EXPECT_EQ(policy.choose(view, one).name, "gpu_auto");
}

TEST(Policy, FallsBackFromABackendThatCannotTakeTheCall) {
  for (const std::string backend : {"not_built", "gpu_hash"}) {
    const uniq::Policy policy("uniq-policy 1\nmeasured\nuse " + backend + "\nuse std_set");
    EXPECT_EQ(policy.choose(shuffled_keys(10, 5)).name, "auto") << backend;
  }
}

TEST(Policy, NamesTheLineAndItsFault) {
  const std::string start = "uniq-policy 1\nmeasured\n";
  const std::vector<std::pair<std::string, std::string>> faults{
      {"", "needs a 'measured' line"},
      {start, "and a 'use' line"},
      {"{}", "line 1: a policy starts with"},
      {"\nuniq-policy 2", "line 2: '2' is a version that this library cannot read"},
      {start + "take auto", "line 3: 'take' is neither"},
      {start + "use size=1", "needs a backend's name"},
      {start + "use auto size", "'size' is not a condition"},
      {start + "use auto size=", "'size=' is not a condition"},
      {start + "use auto skew=1", "'skew' is not one of"},
      {start + "use auto dtype=int46", "'int46' is not one of bool"},
      {start + "use auto dtype=,", "names nothing"},
      {start + "use auto size=1,000", "'1,000' is not a number"},
      {start + "use auto size=nan", "'nan' is not a number"},
      {start + "use auto size=9..1", "ends before it starts"},
      {start + "use auto size=1 size=2", "'size' stands twice"},
      {start + std::string(1 << 20, ' '), "at most 1 MiB"}};
  for (const auto& fault : faults) {
    EXPECT_THAT([&] { return uniq::Policy(fault.first); },
                ThrowsMessage<std::invalid_argument>(HasSubstr(fault.second)));
  }
  EXPECT_THROW(uniq::Policy::load("no such file"), std::system_error);
  EXPECT_THROW(uniq::Policy::load("."), std::system_error);
}

TEST(Policy, TheEstimateIsNearWhereEqualKeysLieTogether) {
  for (const std::size_t run : {1, 2, 5, 50, 5000}) {
    std::vector<std::int64_t> keys(200'000);
    for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = static_cast<std::int64_t>(i / run);
    const std::size_t estimate = uniq::estimate_distinct({keys.data(), keys.size()});
    EXPECT_GE(2 * estimate, keys.size() / run);
    EXPECT_LE(estimate, 2 * keys.size() / run);
  }
}

TEST(Policy, TheEstimateIsNearForEvenGroups) {
  for (const std::size_t distinct : {1, 100, 10'000, 200'000}) {
    const auto keys = shuffled_keys(200'000, distinct);
    const std::size_t estimate = uniq::estimate_distinct({keys.data(), keys.size()});
    EXPECT_GE(2 * estimate, distinct);
    EXPECT_LE(estimate, 2 * distinct);
  }
  EXPECT_EQ(uniq::estimate_distinct({}), 0U);
  EXPECT_THROW(uniq::estimate_distinct({.dtype = uniq::DType::string}), std::invalid_argument);
}

}  // namespace

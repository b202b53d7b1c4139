// Sorting and hashing one array in the cache, and the routes that do it for a whole input.
#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include "call/hash.hpp"
#include "cpu/cached/repeat_finder.hpp"
#include "route_cases.hpp"
#include "sort/bucket_sorter.hpp"
#include "support.hpp"
#include "uniq/policy.hpp"

namespace uniq::test {
namespace {

/// Keys that fill the buckets of a sort evenly, unevenly, or with ties that it must break.
struct Spread {
  const char* name;
  std::uint64_t (*key)(std::mt19937_64& random, std::size_t size);
};

const std::array spreads{
    Spread{"Even", [](std::mt19937_64& random, std::size_t) -> std::uint64_t { return random(); }},
    Spread{"Repeated", [](std::mt19937_64& random,
                          std::size_t size) { return spread(random() % (size / 3 + 1)); }},
    Spread{"RareRepeats",
           [](std::mt19937_64& random, std::size_t size) {
             return spread(random() % 400 == 0 ? 0 : random() % (400 * size));
           }},
    Spread{"FewGroups", [](std::mt19937_64& random, std::size_t) { return spread(random() % 40); }},
    Spread{"AroundZero",
           [](std::mt19937_64& random, std::size_t size) -> std::uint64_t {
             return random() % (20 * size) - 10 * size;
           }},
    Spread{"EveryMagnitude",
           [](std::mt19937_64& random, std::size_t) -> std::uint64_t {
             const std::uint64_t bits = random();
             return bits >> bits % 64;
           }},
    Spread{"TiedInTheTopBits",
           [](std::mt19937_64& random, std::size_t size) -> std::uint64_t {
             const std::uint64_t top = spread(random() % (size / 4 + 1));
             return top ^ random() % 8;
           }},
    Spread{"BothEndsOfTheRange",
           [](std::mt19937_64& random, std::size_t) -> std::uint64_t { return random() % 6 - 3; }},
    Spread{"OneHotKey", [](std::mt19937_64& random, std::size_t) -> std::uint64_t {
             return random() % 3 == 0 ? spread(7) : random();
           }}};

class OneArray : public testing::TestWithParam<Spread> {
 public:
  template <class Word>
  static std::vector<Word> keys(std::size_t size) {
    std::mt19937_64 random(size);
    std::vector<Word> all(size);
    for (Word& key : all) key = static_cast<Word>(GetParam().key(random, size));
    return all;
  }

  /// Calls `check(state, keys)` for both widths, on every instruction set, with lengths on either
  /// side of a whole number of vectors.
  template <class Check>
  static void for_each_input(Check check) {
    for (std::int64_t left = hwy::SupportedTargets() & HWY_TARGETS; left != 0; left &= left - 1) {
      hwy::SetSupportedTargetsForTest(left & -left);
      SCOPED_TRACE(hwy::TargetName(left & -left));
      for (const std::size_t size : {1, 2, 9, 63, 64, 65, 129, 1000, 4099}) {
        for (const bool tiny : {false, true}) {
          SCOPED_TRACE(size);
          Workspace workspace = tiny ? tiny_workspace() : Workspace();
          check(detail::CallState::of(workspace), keys<std::uint32_t>(size));
          check(detail::CallState::of(workspace), keys<std::uint64_t>(size));
        }
      }
    }
    hwy::SetSupportedTargetsForTest(0);
  }
};
INSTANTIATE_TEST_SUITE_P(, OneArray, testing::ValuesIn(spreads),
                         [](const auto& info) { return info.param.name; });

TEST_P(OneArray, TheBucketSortIsStableAndGivesEachKeysRank) {
  for_each_input([]<class Word>(const detail::CallState& state, const std::vector<Word>& keys) {
    Bits order = series(keys.size(), std::identity());
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return keys[i]; });
    std::vector<Word> right_keys(keys.size());
    std::vector<std::uint32_t> right_ranks(keys.size());
    for (std::uint32_t rank = 0; rank < keys.size(); ++rank) {
      right_keys[rank] = keys[order[rank]];
      right_ranks[order[rank]] = rank;
    }

    detail::BucketSorter<Word> sorter(state);
    std::vector<Word> sorted(keys.size());
    sorter.sort(keys, sorted.data());
    EXPECT_EQ(sorted, right_keys);
    std::ranges::fill(sorted, 0);
    std::vector<std::uint32_t> ranks(keys.size());
    sorter.sort(keys, sorted.data(), ranks.data());
    EXPECT_EQ(sorted, right_keys);
    EXPECT_EQ(ranks, right_ranks);
  });
}

TEST_P(OneArray, TheRepeatFinderGivesEachKeysFirstOccurrence) {
  for_each_input([]<class Word>(const detail::CallState& state, const std::vector<Word>& keys) {
    std::map<Word, std::uint32_t> seen;
    std::vector<std::uint32_t> first_of;
    std::vector<std::uint32_t> repeats;
    for (std::uint32_t i = 0; i < keys.size(); ++i) {
      first_of.push_back(seen.try_emplace(keys[i], i).first->second);
      if (first_of.back() != i) repeats.push_back(i);
    }
    cpu::RepeatFinder<Word> finder(state);
    const auto found = finder.find(keys);
    EXPECT_EQ(std::vector(found.first_of.begin(), found.first_of.end()), first_of);
    EXPECT_EQ(std::vector(found.repeats.begin(), found.repeats.end()), repeats);
  });
}

TEST_P(OneArray, AutoAgreesWithTheOracleForEveryRequest) {
  Workspace workspace;
  for (const std::size_t size : {300, 5000}) {
    for (const Options& options : many_options()) {
      for (const DType dtype : {DType::int16, DType::float32, DType::int64, DType::float64}) {
        EXPECT_EQ(
            run(default_backend(), dtype, keys<std::uint64_t>(size), options, workspace).mismatch,
            "");
      }
    }
  }
}

std::string route_of(const Bits& keys, Order order, unsigned threads = 1) {
  Workspace workspace;
  Options options = all_outputs(order);
  options.threads = threads;
  on_four_threads([&] {
    EXPECT_EQ(run(default_backend(), DType::int64, keys, options, workspace).mismatch, "");
  });
  return std::string(workspace.route());
}

TEST(OneArrayRoute, IsTakenWhileManyGroupsFitTheCache) {
  // The last two lengths lie on either side of the limit of 16-bit slots.
  for (const std::size_t size : {30, 1000, 8000, 65'536, 65'537}) {
    const Bits keys =
        series(size, [size](std::size_t i) { return spread(i + 2 < size ? i : size); });
    EXPECT_EQ(route_of(keys, Order::sorted), "one array, sorted");
    EXPECT_EQ(route_of(keys, Order::first), "one array, hashed");
  }
}

TEST(OneArrayRoute, GivesWayToATableForFewGroupsAndToPartitionsForManyThreads) {
  for (const std::size_t size : {1000, 8000}) {
    EXPECT_EQ(route_of(scattered(size, 30), Order::first), "table");
  }
  EXPECT_EQ(route_of(series(140'000, spread), Order::first, 2), "one array, hashed");
  EXPECT_EQ(route_of(series(140'000, spread), Order::first, 4), "hash partitions");
}

TEST(OneArrayRoute, GivesWayIfItMightNotFitTheWorkspacesLimit) {
  for (const Order order : {Order::sorted, Order::first}) {
    Workspace workspace(5 << 20);
    for (const std::size_t size : {300'000, 200'000, 150'000, 40'000}) {
      const Options options{.order = order, .inverse = true, .threads = 1};
      EXPECT_EQ(
          run(default_backend(), DType::int64, series(size, spread), options, workspace).mismatch,
          "");
      EXPECT_EQ(workspace.route().starts_with("one array"), size == 40'000);
    }
  }
}

TEST(OneArrayRoute, IsTakenForSkewedKeysThatALowerBoundTakesForFewGroups) {
  // The chance of the key k falls as 1/k, and about a third of the keys are distinct.
  const Bits keys = series(30'000, [](std::size_t i) {
    const double uniform = static_cast<double>(detail::hash(i, 1) >> 11) * 0x1p-53;
    return spread(static_cast<std::size_t>(std::pow(3e5, uniform)));
  });
  EXPECT_LT(estimate_distinct({keys.data(), keys.size()}), keys.size() / 8);
  EXPECT_EQ(route_of(keys, Order::first), "one array, hashed");
}

TEST(Shortcuts, OfATableStayRightWhileItOutgrowsThem) {
  // A new group comes every few keys, so the 256th arrives in the middle of a block.
  const Bits keys = series(
      6000, [](std::size_t i) { return spread(i % 10 == 0 ? i / 10 : i / 2 % (i / 10 + 1)); });
  Workspace workspace;
  for (const Order order : {Order::sorted, Order::first}) {
    EXPECT_EQ(
        run(find_backend("flat_hash"), DType::int64, keys, all_outputs(order), workspace).mismatch,
        "");
  }
}

}  // namespace
}  // namespace uniq::test

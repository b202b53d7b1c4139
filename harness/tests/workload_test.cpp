// The generator of synthetic keys.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "oracle/reference.hpp"
#include "workload/generated/generate.hpp"
#include "workload/generated/random.hpp"
#include "workload/load.hpp"
#include "workload/reordered_copies.hpp"

namespace uniqbench {
namespace {

using uniq::DType;

Reference groups_of(const Inputs& inputs) { return compute_reference(inputs[0], {.axis = 0}); }

TEST(Threefry, GivesThePublishedVector) {
  EXPECT_EQ(threefry({}, {}), (ThreefryBlock{0x09218ebde6c85537, 0x55941f5266d86105,
                                             0x4bd25e16282434dc, 0xee29ec846bd2e40b}));
}

TEST(Threefry, SplitKeysDependOnTheLabelAlone) {
  Random parent(1);
  const std::uint64_t before = parent.split(7).next();
  const std::set draws{before, parent.next(), parent.split(8).next(), Random(2).split(7).next()};
  EXPECT_EQ(draws.size(), 4);
  EXPECT_EQ(parent.split(7).next(), before);
}

TEST(Threefry, UniformFloatsIncludeLowAndExcludeHigh) {
  EXPECT_EQ(uniform_float(0, -2.0F, 6.0F), -2);
  EXPECT_EQ(uniform_float(1 << 22, -2.0F, 6.0F), 2);
  EXPECT_LT(uniform_float((1 << 23) - 1, 1000.0F, 1001.0F), 1001);
  EXPECT_EQ(uniform_float((std::uint64_t{1} << 52) - 1, 0.0, 1.0), 1 - 0x1p-52);
}

// Stored runs are matched by these. A change here needs a new generator_version.
TEST(Generate, IdsAndBytesArePinned) {
  const auto expect = [](const Generated& spec, const char* id, const char* hash) {
    EXPECT_EQ(workload_id(spec), id);
    EXPECT_EQ(content_hash(generate(spec, 1)[0]), hash) << id;
  };
  expect({DType::int64, 1000, 10}, "dtype=int64/size=1000/distinct=10", "49eb113ca66fd928");
  expect({DType::float16, 50'000, 40'000}, "dtype=float16/size=50000/distinct=40000",
         "70784c7b2d10973c");
  expect({DType::int32, 5000, 300, make_distribution("zipf", {1.05}), make_key_range("dense", {})},
         "dtype=int32/size=5000/distinct=300/distribution=zipf:1.05/key_range=dense",
         "551c7185517833c3");
  expect({DType::float32, 900, 80, make_distribution("hot", {}),
          make_key_range("uniform", {-1, 0.5}), Layout::clustered},
         "dtype=float32/size=900/distinct=80/distribution=hot:0.9/key_range=uniform:-1:0.5/"
         "layout=clustered",
         "c834d522b688e88b");
  expect({DType::string, 900, 80}, "dtype=string/size=900/distinct=80", "22f4d0f0f49d3fa5");
  expect({.dtype = DType::int8, .size = 900, .distinct = 700, .columns = 3, .min_size = 5},
         "dtype=int8/size=900/distinct=700/columns=3/min_size=5", "e163c06ec9620b78");
}

TEST(Generate, TheDistinctCountIsExactOnEveryAxis) {
  const std::array distributions{Distribution{}, make_distribution("zipf", {2}),
                                 make_distribution("hot", {})};
  const std::array ranges{KeyRange{},
                          make_key_range("dense", {}),
                          make_key_range("strided", {}),
                          make_key_range("strided", {16}),
                          make_key_range("uniform", {-3, 5}),
                          make_key_range("uniform", {1e6, 1e6 + 4})};
  Random random(1);
  int made = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    Generated spec{static_cast<DType>(random.below(names<DType>.size())),
                   1 + random.below(600),
                   0,
                   distributions.at(random.below(distributions.size())),
                   ranges.at(random.below(ranges.size())),
                   static_cast<Layout>(random.below(names<Layout>.size()))};
    if (trial % 3 == 0) spec.columns = 1 + random.below(5);
    spec.distinct = trial % 2 == 0 ? most_distinct(spec) : 1 + random.below(spec.size);
    if (why_impossible(spec)) continue;
    const Inputs inputs = generate(spec, trial);
    ASSERT_EQ(inputs[0].shape[0], spec.size) << workload_id(spec);
    ASSERT_EQ(groups_of(inputs).counts.size(), spec.distinct) << workload_id(spec);
    ++made;
  }
  EXPECT_GT(made, 1000);
}

TEST(Generate, ADuplicateRatioRoundsAndKeepsOneValue) {
  EXPECT_EQ(distinct_for_ratio(1000, 0.99), 10);
  EXPECT_EQ(distinct_for_ratio(1000, 0), 1000);
  EXPECT_EQ(distinct_for_ratio(1000, 1), 1);
  EXPECT_EQ(distinct_for_ratio(7, 0.5), 4);
}

TEST(Generate, WhatCannotExistIsExplainedAndNeverClamped) {
  EXPECT_EQ(why_impossible({DType::int8, 1000, 256}), std::nullopt);
  EXPECT_EQ(why_impossible({DType::int8, 1000, 257}),
            "int8 has only 256 values in the key range sparse, not 257");
  EXPECT_EQ(why_impossible({DType::int64, 5, 6}), "5 keys cannot have 6 distinct values");
  EXPECT_THROW(generate({DType::boolean, 9, 3}, 1), CellFailure);
}

TEST(Generate, LayoutsAreWhatTheySay) {
  const auto ranks = [](Layout layout) {
    return groups_of(
               generate({.dtype = DType::float32, .size = 2000, .distinct = 50, .layout = layout},
                        1))
        .inverse;
  };
  const auto runs = [](std::vector<std::int64_t> ids) {
    return ids.size() - std::ranges::unique(ids).size();
  };
  EXPECT_TRUE(std::ranges::is_sorted(ranks(Layout::sorted)));
  EXPECT_TRUE(std::ranges::is_sorted(ranks(Layout::reversed), std::greater{}));
  EXPECT_FALSE(std::ranges::is_sorted(ranks(Layout::clustered)));
  EXPECT_EQ(runs(ranks(Layout::clustered)), 50);
  EXPECT_GT(runs(ranks(Layout::shuffled)), 1900);
}

TEST(Generate, RowsAndStringsAscendWhenTheLayoutIsSorted) {
  for (const char* range : {"sparse", "dense"}) {
    for (const auto& [dtype, columns] : {std::pair{DType::string, 0U}, {DType::int8, 3U}}) {
      const Generated spec{dtype,          2000,   900, {}, make_key_range(range, {}),
                           Layout::sorted, columns};
      EXPECT_TRUE(std::ranges::is_sorted(groups_of(generate(spec, 1)).inverse))
          << workload_id(spec);
    }
  }
}

TEST(Load, ChangingLengthsReachBothEndsAndBothGrowAndShrink) {
  const Inputs pool = load(Generated{.size = 600'000, .distinct = 500, .min_size = 40}, 1);
  ASSERT_EQ(pool.count(), 8);
  EXPECT_EQ(pool[0].size(), 600'000);
  EXPECT_EQ(pool[1].size(), 40);
  EXPECT_EQ(compute_reference(pool[1], {}).counts.size(), 40);
  std::set<std::size_t> lengths;
  for (std::size_t i = 0; i < pool.count(); ++i) lengths.insert(pool[i].size());
  EXPECT_EQ(lengths.size(), 8);
  EXPECT_EQ(*lengths.rbegin(), 600'000);
}

TEST(Generate, SkewedCountsFollowTheirLaw) {
  const auto top_counts = [](const Distribution& distribution) {
    auto counts = groups_of(generate({DType::int32, 200'000, 100, distribution}, 1)).counts;
    std::ranges::sort(counts, std::greater{});
    return std::vector<double>(counts.begin(), counts.end());
  };
  const auto zipf = top_counts(make_distribution("zipf", {1.5}));
  EXPECT_NEAR(zipf[0] / zipf[1], std::pow(2, 1.5), 0.1);
  EXPECT_NEAR(zipf[0] / zipf[3], 8, 0.4);
  EXPECT_NEAR(top_counts(make_distribution("hot", {0.75}))[0] / 200'000, 0.75, 0.01);
}

TEST(Load, SmallInputsAreRotatedAndStartWithWhatGenerateWrites) {
  const Generated spec{DType::int16, 100'000, 10};
  const Inputs pool = load(spec, 3);
  ASSERT_EQ(pool.count(), 10);
  EXPECT_EQ(content_hash(pool[0]), content_hash(generate(spec, 3)[0]));
  EXPECT_NE(content_hash(pool[0]), content_hash(pool[1]));
}

TEST(ReorderedCopies, HaveTheSameGroupsAndRunsInAnotherOrder) {
  const auto sorted_counts = [](Elements keys, uniq::Order order) {
    auto counts = compute_reference(keys, {.order = order, .axis = 0}).counts;
    std::ranges::sort(counts);
    return counts;
  };
  for (const Generated& spec :
       {Generated{DType::int64, 1000, 300}, Generated{DType::string, 1000, 300},
        Generated{.dtype = DType::float32, .size = 500, .distinct = 300, .columns = 2},
        Generated{
            .dtype = DType::int32, .size = 1000, .distinct = 300, .layout = Layout::clustered}}) {
    SCOPED_TRACE(workload_id(spec));
    Inputs inputs = generate(spec, 1);
    add_reordered_copies(inputs, 1);
    ASSERT_EQ(inputs.count(), 100);
    EXPECT_EQ(inputs.originals(), 1);
    EXPECT_EQ(content_hash(inputs[0]), content_hash(generate(spec, 1)[0]));
    std::set<std::string> hashes;
    for (std::size_t i = 0; i < inputs.count(); ++i) hashes.insert(content_hash(inputs[i]));
    EXPECT_EQ(hashes.size(), 100);
    const auto order =
        spec.layout == Layout::clustered ? uniq::Order::consecutive : uniq::Order::sorted;
    EXPECT_EQ(sorted_counts(inputs[99], order), sorted_counts(inputs[0], order));
  }
}

TEST(ReorderedCopies, AreNotMadeOfKeysInOrderOrOfEnoughKeys) {
  for (const Generated& spec :
       {Generated{.size = 1000, .distinct = 300, .layout = Layout::sorted},
        Generated{.size = 1000, .distinct = 300, .layout = Layout::reversed},
        Generated{.size = memorised_size, .distinct = 300}}) {
    Inputs inputs = generate(spec, 1);
    add_reordered_copies(inputs, 1);
    EXPECT_EQ(inputs.count(), 1) << workload_id(spec);
  }
}

}  // namespace
}  // namespace uniqbench

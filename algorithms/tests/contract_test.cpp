// The examples of docs/contract.md and inputs that broke other libraries, with their answers
// written out, so that they do not rest on the oracle.
#include <bit>
#include <limits>

#include "model/names.hpp"
#include "support.hpp"

namespace uniq::test {
namespace {

constexpr float nan = std::numeric_limits<float>::quiet_NaN();

Bits floats(const std::vector<float>& values) {
  return series(values.size(),
                [&](std::size_t i) { return std::bit_cast<std::uint32_t>(values[i]); });
}

class Contract : public EachBackend {
 public:
  static Outputs answer(DType dtype, const Bits& input, Order order = Order::sorted,
                        NanRule rule = NanRule::merge) {
    Outputs outputs = run(backend(), dtype, input, all_outputs(order, rule));
    EXPECT_EQ(outputs.mismatch, "");
    return outputs;
  }
};
UNIQ_FOR_EACH_BACKEND(Contract);

TEST_P(Contract, SortedOrderAscends) {
  const Outputs out = answer(DType::int32, {4, 5, 1, 2, 3, 3, 4, 5});
  EXPECT_EQ(out.values, (Bits{1, 2, 3, 4, 5}));
  EXPECT_EQ(out.inverse, (Indices{3, 4, 0, 1, 2, 2, 3, 4}));
  EXPECT_EQ(out.counts, (Indices{1, 1, 2, 2, 2}));
  EXPECT_EQ(out.first_index, (Indices{2, 3, 4, 0, 1}));
}

TEST_P(Contract, FirstOrderFollowsTheInput) {
  const Outputs out = answer(DType::int64, {30, 10, 30, 20, 10}, Order::first);
  EXPECT_EQ(out.values, (Bits{30, 10, 20}));
  EXPECT_EQ(out.inverse, (Indices{0, 1, 0, 2, 1}));
}

TEST_P(Contract, DistinctNansComeLastInInputOrder) {
  Outputs out =
      answer(DType::float32, floats({7, nan, 7, nan, nan}), Order::sorted, NanRule::distinct);
  EXPECT_EQ(out.counts, (Indices{2, 1, 1, 1}));
  EXPECT_EQ(out.inverse, (Indices{0, 1, 0, 2, 3}));
  out = answer(DType::float32, floats({5, nan, 3, 5, nan, 3}), Order::sorted, NanRule::distinct);
  EXPECT_EQ(out.values, floats({3, 5, nan, nan}));
  EXPECT_EQ(out.inverse, (Indices{1, 2, 0, 1, 3, 0}));
}

TEST_P(Contract, DistinctNansKeepTheirPlacesInFirstOrder) {
  const Outputs out =
      answer(DType::float32, floats({nan, 5, nan, 3, 5}), Order::first, NanRule::distinct);
  EXPECT_EQ(out.values, floats({nan, 5, nan, 3}));
  EXPECT_EQ(out.inverse, (Indices{0, 1, 2, 3, 1}));
}

TEST_P(Contract, ADirtyWorkspaceChangesNothing) {
  Workspace workspace;
  run(backend(), DType::float32, floats({8}), all_outputs(), workspace);
  const Outputs out = run(backend(), DType::float32, floats({nan}), all_outputs(), workspace);
  EXPECT_EQ(out.values, floats({nan}));
  EXPECT_EQ(out.counts, Indices{1});
}

TEST_P(Contract, HalfFloatsSortByValue) {
  // 6, NaN, -1, 6, 0.5
  const Outputs out = answer(DType::float16, {0x4600, 0x7e00, 0xbc00, 0x4600, 0x3800});
  EXPECT_EQ(out.values, (Bits{0xbc00, 0x3800, 0x4600, 0x7e00}));
  EXPECT_EQ(out.counts, (Indices{1, 1, 2, 1}));
}

TEST_P(Contract, AllSixteenBitPatternsHaveTheKnownGroups) {
  const Bits all = series(65536, [](std::size_t i) { return i; });
  const auto groups = [&](DType dtype, NanRule rule) {
    return run(backend(), dtype, all, {.nan = rule}).values.size();
  };
  EXPECT_EQ(groups(DType::float16, NanRule::merge), 63490);
  EXPECT_EQ(groups(DType::bfloat16, NanRule::merge), 65282);
  EXPECT_EQ(groups(DType::float16, NanRule::distinct), 65535);
  EXPECT_EQ(groups(DType::bfloat16, NanRule::distinct), 65535);
}

TEST_P(Contract, ZerosAndNansMergeUnlessBitwise) {
  const Bits input{0x00000000, 0x80000000, 0x7fc00000, 0xffc00001};
  EXPECT_EQ(answer(DType::float32, input).inverse, (Indices{0, 0, 1, 1}));
  EXPECT_EQ(answer(DType::float32, input, Order::sorted, NanRule::bitwise).values,
            (Bits{0xffc00001, 0x80000000, 0x00000000, 0x7fc00000}));
}

TEST_P(Contract, ValuesHaveTheBitsOfTheFirstOccurrenceWithoutAFirstIndex) {
  EXPECT_EQ(run(backend(), DType::float32, {0xffc00001, 0x80000000, 0x7fc00000, 0}, {}).values,
            (Bits{0x80000000, 0xffc00001}));
  EXPECT_EQ(run(backend(), DType::boolean, {2, 0, 1, 255}, {}).values, (Bits{0, 2}));
}

TEST_P(Contract, NoIntegerIsReserved) {
  for (const DType dtype : uniqbench::number_dtypes()) {
    const std::uint64_t top = std::uint64_t{1} << (8 * size_of(dtype) - 1);
    if (uniqbench::kind_of(dtype) == uniqbench::DTypeKind::signed_integer) {
      EXPECT_EQ(answer(dtype, {top - 1, top, 0, top - 1}).counts, (Indices{1, 1, 2}));
    } else if (uniqbench::kind_of(dtype) == uniqbench::DTypeKind::unsigned_integer) {
      EXPECT_EQ(answer(dtype, {2 * top - 1, 0, 0, 2 * top - 1}).counts, (Indices{2, 2}));
    }
  }
}

TEST_P(Contract, FirstIndexIsTheLeastPosition) {
  const Bits input = series(1000, [](std::size_t i) { return 2 - i % 3; });
  EXPECT_EQ(answer(DType::int32, input).first_index, (Indices{2, 1, 0}));
}

TEST_P(Contract, CountsCrossBlockBoundaries) {
  const Bits input = series(32769, [](std::size_t i) { return 3 * i % 5; });
  EXPECT_EQ(answer(DType::int32, input).counts, (Indices{6554, 6554, 6553, 6554, 6554}));
}

TEST_P(Contract, TrivialInputsHaveTrivialAnswers) {
  EXPECT_EQ(answer(DType::int64, {}).counts, Indices{});
  EXPECT_EQ(answer(DType::int64, {9}).counts, Indices{1});
  EXPECT_EQ(answer(DType::int64, Bits(1000)).counts, Indices{1000});
}

TEST_P(Contract, Int32IndicesAreRefusedForMoreElementsThanTheyHold) {
  const Options narrow{.index_type = IndexType::int32};
  EXPECT_TRUE(backend().supports({DType::uint8, (std::size_t{1} << 31) - 1, narrow}));
  EXPECT_THAT(backend().supports({DType::uint8, std::size_t{1} << 31, narrow}).reason,
              testing::HasSubstr("do not fit int32"));
}

// It needs 7 GiB and some minutes. Run it with --gtest_also_run_disabled_tests.
TEST_P(Contract, DISABLED_CountsPassTwoToTheThirtyOne) {
  std::vector<std::uint8_t> input((std::size_t{1} << 31) + 3);
  input.back() = 1;
  if (const Support support = backend().supports({DType::uint8, input.size()}); !support) {
    GTEST_SKIP() << support.reason;
  }
  const InputView view{input.data(), input.size(), DType::uint8};
  EXPECT_THAT(Array<std::int64_t>(unique(view, {.counts = true}, backend()).counts),
              testing::ElementsAre((std::int64_t{1} << 31) + 2, 1));
  EXPECT_THROW(unique(view, {.index_type = IndexType::int32, .counts = true}, backend()),
               Unsupported);
}

}  // namespace
}  // namespace uniq::test

// Rows, strings, consecutive order and padding, with their answers written out.
#include <bit>
#include <limits>

#include "support.hpp"

namespace uniq::test {
namespace {

using namespace std::string_view_literals;
using uniqbench::Inputs;

constexpr std::uint64_t nan32 = 0x7fc00000;
constexpr std::uint64_t minus_zero32 = 0x80000000;

std::uint64_t f32(float value) { return std::bit_cast<std::uint32_t>(value); }

class Composite : public EachBackend {
 public:
  Outputs checked(const Inputs& inputs, const Options& options) {
    Outputs outputs = run(backend(), inputs[0], options, workspace);
    EXPECT_EQ(outputs.mismatch, "");
    return outputs;
  }

  Outputs rows(DType dtype, const Bits& input, uniqbench::Shape shape, int axis,
               Options options = all_outputs()) {
    Inputs inputs{dtype};
    inputs.append(input, std::move(shape));
    options.axis = axis;
    return checked(inputs, options);
  }

  Outputs strings(const std::vector<std::string_view>& input, const Options& options) {
    Inputs inputs{DType::string};
    inputs.append_strings(input);
    return checked(inputs, options);
  }

  static bool on_host() { return backend().device == Device::cpu; }

  Workspace workspace;
};
// Without the last subject, unique_async, which takes no rows.
INSTANTIATE_TEST_SUITE_P(, Composite, testing::Range<std::size_t>(0, subjects().size() - 1),
                         EachBackend::name);

TEST_P(Composite, RowsSortByValueAndNotByTheirBytes) {
  const Outputs out = rows(DType::int32, {512, 0, 1, 0, 0xfffffffe, 0, 1, 0}, {4, 2}, 0);
  EXPECT_EQ(out.inverse, (Indices{2, 1, 0, 1}));
  EXPECT_EQ(out.values, (Bits{0xfffffffe, 0, 1, 0, 512, 0}));
}

TEST_P(Composite, ValuesKeepTheOtherDimensions) {
  const Outputs out = rows(DType::uint8, {9, 8, 3, 4, 9, 8, 1, 2, 5, 6, 1, 2}, {2, 3, 2}, -2);
  EXPECT_EQ(out.values, (Bits{3, 4, 9, 8, 5, 6, 1, 2}));
  EXPECT_EQ(out.counts, (Indices{1, 2}));
}

TEST_P(Composite, RowsFollowTheNanRule) {
  const Bits input{f32(8), nan32, f32(1), f32(2), f32(8), nan32};
  const Options apart = all_outputs(Order::sorted, NanRule::distinct);
  EXPECT_EQ(rows(DType::float32, input, {3, 2}, 0).inverse, (Indices{1, 0, 1}));
  EXPECT_EQ(rows(DType::float32, input, {3, 2}, 0, apart).inverse, (Indices{1, 0, 2}));
  EXPECT_EQ(
      rows(DType::float32, {f32(5), nan32, f32(3), f32(5), nan32, f32(3)}, {6}, 0, apart).inverse,
      (Indices{1, 2, 0, 1, 3, 0}));
}

TEST_P(Composite, AnEmptyAxisHasNoGroupsAndEmptyRowsAreOne) {
  EXPECT_EQ(rows(DType::int64, {}, {4, 0, 2}, 1).counts, Indices{});
  EXPECT_EQ(rows(DType::int64, {}, {5, 0}, 0).counts, Indices{5});
}

TEST_P(Composite, AFewWideRowsAndManyNarrowOnesFinish) {
  const std::size_t width = 1 << 17;
  const uniqbench::Shape shape{8, width};
  if (on_host()) {
    const Bits wide =
        series(8 * width, [&](std::size_t i) { return (i + 1) % width > 0 ? 7 : i % 3; });
    EXPECT_EQ(rows(DType::int32, wide, shape, 0).counts, (Indices{3, 3, 2}));
  } else {
    EXPECT_EQ(backend().supports({DType::int32, 8 * width, {.axis = 0}, shape}).reason,
              "it takes rows of at most 64 bytes");
  }
  const std::size_t count = on_host() ? 1 << 20 : 1 << 10;  // The emulator is slow.
  const Bits narrow = series(count, [](std::size_t i) { return i % 2; });
  EXPECT_EQ(rows(DType::int8, narrow, {count, 1}, 0).first_index, (Indices{0, 1}));
}

TEST_P(Composite, EqualHashesMergeNothing) {
  if (!on_host()) GTEST_SKIP() << "the device hashes no rows";
  detail::CallState::of(workspace).tuning.wide_hash_mask = 0;
  const Bits input{~0ULL, 0, 0, ~0ULL, ~0ULL, 0};
  EXPECT_EQ(rows(DType::uint64, input, {3, 2}, 0, all_outputs(Order::first)).inverse,
            (Indices{0, 1, 0}));
  EXPECT_THAT(workspace.route(), testing::HasSubstr("collided"));
  EXPECT_EQ(strings({"a long word", "a long ward", "a long word"}, all_outputs()).inverse,
            (Indices{1, 0, 1}));
}

TEST_P(Composite, OnePairOfRowsWithTheSameStartIsNotMerged) {
  Bits input = scattered(2000, 2000);
  input[1200] = input[400];  // No sample is likely to have both.
  EXPECT_EQ(rows(DType::uint64, input, {1000, 2}, 0).counts, Indices(1000, 1));
}

TEST_P(Composite, RowsSortByWhatFollowsTheirCommonPrefix) {
  if (!on_host()) GTEST_SKIP() << "the device hashes no rows";
  constexpr std::size_t count = 300;
  constexpr std::size_t columns = 45;
  const Bits noise = scattered(count * columns, count * columns);
  for (const DType dtype : {DType::int8, DType::int32, DType::int64}) {
    for (const std::size_t prefix : {1, 8, 35}) {
      // After the prefix, the rows differ at once, or a few of them split off in each column.
      for (const bool gradually : {false, true}) {
        const Bits input = series(count * columns, [&](std::size_t i) {
          const std::size_t start = prefix + (gradually ? i / columns % (columns - prefix) : 0);
          return i % columns < start ? 7 : noise[i];
        });
        rows(dtype, input, {count, columns}, 0);
      }
    }
  }
}

TEST_P(Composite, StringsSortByWhatFollowsTheirCommonPrefix) {
  if (!on_host()) GTEST_SKIP() << "it takes no strings";
  for (const char filler : {'x', '\0'}) {
    std::vector<std::string> texts;
    for (std::size_t i = 0; i < 600; ++i) {
      texts.emplace_back(70 + i * 37 % 200, filler);
      if (i % 3 != 0) texts.back() += std::to_string(i % 11);
    }
    strings({texts.begin(), texts.end()}, all_outputs());
  }
}

TEST_P(Composite, StringsHoldAnyBytes) {
  if (!on_host()) {
    EXPECT_EQ(backend().supports({DType::string}).reason, "it takes no strings");
    return;
  }
  Outputs out = strings({"k\0x"sv, "k\0y"sv, "k", "k\0x"sv}, all_outputs(Order::first));
  EXPECT_EQ(out.inverse, (Indices{0, 1, 2, 0}));
  EXPECT_EQ(out.offsets, (Indices{0, 3, 6, 7}));
  out = strings({"\xff", "a\0"sv, "", "a"}, all_outputs());
  EXPECT_EQ(out.values, (Bits{'a', 'a', 0, 0xff}));
  EXPECT_EQ(strings({}, all_outputs()).offsets, Indices{0});
  EXPECT_EQ(strings({"b", "a", "b"}, {.padded = true}).offsets, (Indices{0, 1, 2, 2}));
}

TEST_P(Composite, ConsecutiveOrderMergesOnlyNeighbours) {
  const Bits input{f32(1), f32(1), minus_zero32, 0, f32(1), nan32, nan32, 0, minus_zero32};
  Outputs out = rows(DType::float32, input, {9}, 0, all_outputs(Order::consecutive));
  EXPECT_EQ(out.values, (Bits{f32(1), minus_zero32, f32(1), nan32, 0}));
  EXPECT_EQ(out.inverse, (Indices{0, 0, 1, 1, 2, 3, 3, 4, 4}));
  out = rows(DType::float32, input, {9}, 0, all_outputs(Order::consecutive, NanRule::distinct));
  EXPECT_EQ(out.counts, (Indices{2, 2, 1, 1, 1, 2}));
  out = rows(DType::int8, {1, 2, 1, 2, 1, 3, 1, 2}, {4, 2}, 0, all_outputs(Order::consecutive));
  EXPECT_EQ(out.first_index, (Indices{0, 2, 3}));
}

TEST_P(Composite, PaddedOutputsEndInZeros) {
  Options options = all_outputs();
  options.padded = true;
  const Outputs out = rows(DType::int16, {7, 5, 7, 7}, {4}, 0, options);
  EXPECT_EQ(out.values, (Bits{5, 7, 0, 0}));
  EXPECT_EQ(out.counts, (Indices{1, 3, 0, 0}));
  EXPECT_EQ(out.first_index, (Indices{1, 0, 0, 0}));
  EXPECT_EQ(rows(DType::int16, {7, 7, 5, 5}, {2, 2}, 1, options).values, (Bits{7, 0, 5, 0}));
}

TEST_P(Composite, TheIndexTypeLimitsTheRowsAndNotTheirNumbers) {
  const Options narrow{.index_type = IndexType::int32, .axis = 0};
  const std::size_t half = std::size_t{1} << 30;
  EXPECT_TRUE(backend().supports({DType::uint8, 4 * half, narrow, uniqbench::Shape{half, 4}}));
  EXPECT_FALSE(backend().supports({DType::uint8, 0, narrow, uniqbench::Shape{2 * half, 0}}));
}

}  // namespace
}  // namespace uniq::test

// Seeded random inputs against the oracle. A failure prints its seed and the smallest input found.
#include <rapidcheck.h>

#include <algorithm>
#include <numeric>
#include <sstream>

#include "emulator.hpp"
#include "model/names.hpp"
#include "sort/key_sort.hpp"
#include "support.hpp"

namespace uniq::test {
namespace {

/// The seed is GoogleTest's --gtest_random_seed, which is 0 unless it is given.
template <class Property>
void expect_for_all(int cases, Property property) {
  const rc::detail::TestParams parameters{
      .seed = static_cast<std::uint64_t>(GTEST_FLAG_GET(random_seed)),
      .maxSuccess = cases,
      .maxSize = 400};
  const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata{}, parameters);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.template is<rc::detail::SuccessResult>()) << "seed " << parameters.seed << "\n"
                                                               << message.str();
}

/// As likely to be any value at every size of test.
std::size_t any_below(std::size_t bound, const char* name) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, bound)).as(name);
}

template <class Enum>
Enum any_of(const char* name) {
  return static_cast<Enum>(any_below(uniqbench::names<Enum>.size(), name));
}

DType any_number_dtype() {
  return static_cast<DType>(any_below(uniqbench::number_dtypes().size(), "dtype"));
}

Options any_options() {
  return {any_of<Order>("order"),
          any_of<NanRule>("nan"),
          any_of<IndexType>("index"),
          any_below(2, "inverse") == 1,
          any_below(2, "counts") == 1,
          any_below(2, "first_index") == 1,
          static_cast<unsigned>(any_below(4, "threads")),
          std::nullopt,
          any_below(5, "padded") == 1};
}

/// Keys near zero, near both ends of each sign (where the NaNs are), and anywhere.
Bits any_keys(DType dtype) {
  const std::uint64_t top = std::uint64_t{1} << (8 * size_of(dtype) - 1);
  const auto near = [](std::uint64_t base) {
    return rc::gen::map(rc::gen::inRange(-2, 3), [base](int offset) { return base + offset; });
  };
  const auto key = rc::gen::oneOf(near(0), near(top), rc::gen::inRange<std::uint64_t>(0, 50),
                                  rc::gen::arbitrary<std::uint64_t>());
  return *rc::gen::container<Bits>(key).as("keys");
}

/// Often with so few bits of each hash that most of them collide.
Workspace any_wide_workspace() {
  Workspace workspace = any_below(4, "tiny thresholds") > 0 ? tiny_workspace() : Workspace();
  if (any_below(3, "short hashes") == 1) {
    detail::CallState::of(workspace).tuning.wide_hash_mask = 0x70;
  }
  emulator::settings().seed = any_below(1000, "schedule");
  return workspace;
}

using Property = EachBackend;
UNIQ_FOR_EACH_BACKEND(Property);

TEST_P(Property, EveryRouteAgreesWithTheOracleInAReusedWorkspace) {
  expect_for_all(backend().device == Device::cpu ? 1000 : 150, [] {
    Workspace workspace = any_below(4, "tiny thresholds") > 0 ? tiny_workspace() : Workspace();
    emulator::settings().seed = any_below(1000, "schedule");
    for (int call = 0; call < 2; ++call) {
      const auto dtype = any_number_dtype();
      const Options options = any_options();
      RC_ASSERT(run(backend(), dtype, any_keys(dtype), options, workspace).mismatch == "");
    }
  });
}

TEST_P(Property, RowsAgreeWithTheOracle) {
  if (backend().name == "unique_async") GTEST_SKIP() << "it takes no rows";
  expect_for_all(backend().device == Device::cpu ? 600 : 60, [] {
    const DType dtype = any_number_dtype();
    const Bits keys = any_keys(dtype);
    RC_PRE(!keys.empty());
    const std::size_t outer = 1 + any_below(3, "outer");
    const std::size_t inner = any_below(5, "inner");
    const std::size_t period = 1 + any_below(keys.size(), "period");
    const std::size_t fixed = any_below(3, "constant columns");
    const Bits rows = series(outer * keys.size() * inner, [&](std::size_t i) {
      const std::size_t column = i / inner / keys.size() * inner + i % inner;
      return keys[column < fixed ? 0 : (i / inner % keys.size() % period + column) % keys.size()];
    });
    uniqbench::Inputs inputs{dtype};
    inputs.append(rows, {outer, keys.size(), inner});
    Options options = any_options();
    options.axis = any_below(2, "from the end") == 1 ? -2 : 1;
    RC_PRE(backend().supports({dtype, rows.size(), options, inputs[0].shape}));
    Workspace workspace = any_wide_workspace();
    RC_ASSERT(run(backend(), inputs[0], options, workspace).mismatch == "");
  });
}

TEST_P(Property, StringsAgreeWithTheOracle) {
  if (const Support support = backend().supports({DType::string}); !support) {
    GTEST_SKIP() << support.reason;
  }
  expect_for_all(400, [] {
    using namespace std::string_literals;
    const auto piece = rc::gen::element("\0"s, "a"s, "\xff"s, "abcdefg"s, std::string(33, 'x'));
    const auto pieces = rc::gen::resize(4, rc::gen::container<std::vector<std::string>>(piece));
    const auto text = rc::gen::map(pieces, [](const std::vector<std::string>& all) {
      return std::accumulate(all.begin(), all.end(), ""s);
    });
    const auto strings = *rc::gen::container<std::vector<std::string>>(text).as("strings");
    uniqbench::Inputs inputs{DType::string};
    inputs.append_strings(std::vector<std::string_view>(strings.begin(), strings.end()));
    Workspace workspace = any_wide_workspace();
    RC_ASSERT(run(backend(), inputs[0], any_options(), workspace).mismatch == "");
  });
}

TEST_P(Property, ScheduleAndThreadsDoNotChangeAnyOrder) {
  expect_for_all(20, [] {
    const Bits keys = any_keys(DType::int64);
    Workspace workspace = tiny_workspace();
    Options options = all_outputs(Order::any);
    options.threads = 1;
    const Outputs alone = run(backend(), DType::int64, keys, options, workspace);
    emulator::settings().seed = any_below(1000, "schedule");
    options.threads = 0;
    RC_ASSERT(run(backend(), DType::int64, keys, options, workspace).values == alone.values);
  });
}

TEST(KeySort, IsAStableSortAtEveryLeafSize) {
  expect_for_all(1000, [] {
    const Bits keys = any_keys(DType::uint64);
    Workspace workspace;
    detail::CallState& state = detail::CallState::of(workspace);
    state.tuning.sort_leaf = std::size_t{2} << any_below(9, "leaf bits");
    const detail::SortedKeys<std::uint64_t, std::uint64_t> sorted(
        state, keys.size(), [&](std::size_t begin, std::span<std::uint64_t> block) {
          std::ranges::copy(std::span(keys).subspan(begin, block.size()), block.begin());
        });
    Bits order = series(keys.size(), [](std::size_t i) { return i; });
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return keys[i]; });
    RC_ASSERT(Bits(sorted.positions.begin(), sorted.positions.end()) == order);
    RC_ASSERT(std::ranges::is_sorted(sorted.keys));
  });
}

}  // namespace
}  // namespace uniq::test

// Inputs that send `auto` down each of its routes, and through each switch between them.
#pragma once

#include <algorithm>

#include "cpu/sample.hpp"
#include "support.hpp"

namespace uniq::test {

inline constexpr std::size_t route_size = 3000;

struct RouteCase {
  const char* name;
  std::uint64_t (*key)(std::size_t position);
  /// What `auto` must say. "partitions" alone stands for hash or range partitions, by the order.
  std::string_view route;
};

/// Returns a key that differs for each number, in its low 32 bits too.
inline std::uint64_t spread(std::size_t number) { return (number + 1) * 0x2545f4914f6cdd1d; }

/// The positions in another order.
inline std::size_t shuffled(std::size_t i) { return i * 1237 % route_size; }

/// Whether `auto`'s sample misses this position, so that a case can mislead it.
inline bool unseen(std::size_t position) {
  static const Bits seen = [] {
    const Bits positions = series(route_size, [](std::size_t i) { return i; });
    const InputView input{positions.data(), route_size, DType::uint64};
    const Options options;
    const OutputViews outputs;
    Workspace workspace;
    const Call call{input, options, outputs, workspace, {}};
    detail::Job<std::uint64_t> job(call);
    const cpu::Sample sample(job, cpu::Sample<std::uint64_t>::usual_size(route_size));
    return Bits(sample.keys().begin(), sample.keys().end());
  }();
  return !std::ranges::binary_search(seen, position);
}

/// One unseen position in the middle.
inline bool stray(std::size_t position) { return position == (unseen(1500) ? 1500 : 1501); }

inline const std::array route_cases{
    RouteCase{"AllGroupsInTheHead", [](std::size_t i) { return spread(i % 3); }, "table"},
    RouteCase{"GroupsAfterASettledHead",
              [](std::size_t i) { return spread(i % 499 == 498 ? i : i % 3); }, "table"},
    RouteCase{"AHeadThatNeverSettles", [](std::size_t i) { return spread(i * i % 47); }, "table"},
    RouteCase{"ManyGroupsOnlyAtTheEnd",
              [](std::size_t i) { return spread(i > 2930 && unseen(i) ? i : i % 20); }, "table"},
    RouteCase{"ManyGroupsThatTheSampleMisses",
              [](std::size_t i) { return spread(unseen(i) ? i : i % 3); },
              "partitions, after a full table"},
    RouteCase{"ManyGroupsAfterAMisleadingHead",
              [](std::size_t i) { return spread(i > 1000 && unseen(i) ? i : i % 3); },
              "partitions, after a full table"},
    RouteCase{"ManyGroups", [](std::size_t i) { return spread(shuffled(i) % 400); }, "partitions"},
    RouteCase{"AllDistinct", spread, "partitions"},
    RouteCase{"NearlyAllDistinct", [](std::size_t i) { return spread(shuffled(i) % 2700); },
              "partitions"},
    RouteCase{"OneHotKey", [](std::size_t i) { return spread(i % 2 == 0 ? 0 : i); }, "partitions"},
    RouteCase{"CrowdsFarApart",
              [](std::size_t i) -> std::uint64_t {
                constexpr std::array<std::int64_t, 3> centres{-0x70000000, 5, 0x7ffff000};
                return centres.at(i % 3) + shuffled(i) / 2;
              },
              "partitions"},
    RouteCase{"RangeWithoutGaps", [](std::size_t i) -> std::uint64_t { return i * 7 % 60 - 30; },
              "direct"},
    RouteCase{"RangeWithGapsAndCarries",
              [](std::size_t i) -> std::uint64_t { return i % 8 == 0 ? i % 50 * 3 : 7; }, "direct"},
    RouteCase{"AKeyBesideTheSampledRange",
              [](std::size_t i) -> std::uint64_t { return stray(i) ? 90 : i * 7 % 60; },
              "direct, after a key out of range"},
    RouteCase{"AKeyFarFromTheSampledRange",
              [](std::size_t i) -> std::uint64_t { return stray(i) ? 1 << 30 : i * 7 % 20; },
              "table"},
    RouteCase{"Ascending", [](std::size_t i) -> std::uint64_t { return i * i / 9000 - 400; },
              "ordered input"},
    RouteCase{"Descending", [](std::size_t i) -> std::uint64_t { return (0 - i / 3) * 1000; },
              "ordered input"},
    RouteCase{"AllEqual", [](std::size_t /*i*/) { return spread(1); }, "ordered input"},
    RouteCase{"AscendingButForOneKey",
              [](std::size_t i) -> std::uint64_t { return stray(i) ? 0 : i * 1000; }, "partitions"},
};

/// Every order with every set of outputs, with the index types and thread counts taking turns.
inline std::vector<Options> many_options() {
  std::vector<Options> all;
  for (const Order order : kernel_orders) {
    for (unsigned outputs = 0; outputs < 8; ++outputs) {
      const auto turn = static_cast<unsigned>(all.size());
      all.push_back({order, NanRule::merge, turn % 3 == 0 ? IndexType::int32 : IndexType::int64,
                     (outputs & 1) != 0, (outputs & 2) != 0, (outputs & 4) != 0, turn % 5});
    }
  }
  return all;
}

inline Workspace route_workspace(bool wide_positions) {
  Workspace workspace = tiny_workspace();
  detail::CallState::of(workspace).tuning.narrow_positions = wide_positions ? 0 : route_size;
  return workspace;
}

class Route : public testing::TestWithParam<RouteCase> {
 public:
  static Bits keys() { return series(route_size, GetParam().key); }

  static void expect_route(DType dtype, const Options& options, Workspace& workspace) {
    std::string route(GetParam().route);
    if (route == "partitions") route.insert(0, options.order == Order::sorted ? "range " : "hash ");
    EXPECT_EQ(run(default_backend(), dtype, keys(), options, workspace).mismatch, "");
    EXPECT_EQ(workspace.route(), route) << options.threads << " threads";
  }
};

}  // namespace uniq::test

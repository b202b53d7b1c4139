// Every route of our CPU backends, and every switch between them, forced at small sizes.
#include <hwy/targets.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <algorithm>

#include "model/names.hpp"
#include "route_cases.hpp"
#include "runtime/isa.hpp"
#include "runtime/parallel.hpp"
#include "support.hpp"
#include "uniq/detail/cgroup.hpp"

namespace uniq::test {
namespace {

INSTANTIATE_TEST_SUITE_P(, Route, testing::ValuesIn(route_cases),
                         [](const auto& info) { return info.param.name; });

TEST_P(Route, EveryInstructionSetAgreesWithTheOracle) {
  const std::int64_t supported = hwy::SupportedTargets();
  for (std::int64_t left = supported & HWY_TARGETS; left != 0; left &= left - 1) {
    const std::int64_t target = left & -left;
    hwy::SetSupportedTargetsForTest(target);
    // A better target has a lower bit.
    detail::chosen_isa = target <= HWY_AVX2 ? detail::best_isa() : detail::Isa::baseline;
    Workspace workspace = route_workspace(/*wide_positions=*/false);
    for (const Backend& backend : our_cpu_backends()) {
      for (const DType dtype : {DType::int16, DType::float32, DType::int64}) {
        for (const Options& options : {all_outputs(), all_outputs(Order::first), Options{}}) {
          EXPECT_EQ(run(backend, dtype, keys(), options, workspace).mismatch, "")
              << backend.name << " on " << hwy::TargetName(target);
        }
      }
    }
  }
  hwy::SetSupportedTargetsForTest(0);
  detail::chosen_isa = detail::best_isa();
}

TEST_P(Route, NaNsAndZerosAmongTheKeysFollowEachRule) {
  // These are float32 NaNs and zeros. They go where the sample does not look, so that they meet
  // each switch between routes.
  constexpr std::array<std::uint64_t, 4> special{0xffc00001, 0x80000000, 0x7fc00000, 0};
  Bits floats = keys();
  for (std::size_t i = 100; i < route_size; i += 199) {
    if (unseen(i)) floats[i] = special.at(i % special.size());
  }
  on_four_threads([&] {
    Workspace workspace = route_workspace(/*wide_positions=*/false);
    for (const NanRule rule : uniqbench::all_values<NanRule>()) {
      for (const Order order : kernel_orders) {
        EXPECT_EQ(
            run(default_backend(), DType::float32, floats, all_outputs(order, rule), workspace)
                .mismatch,
            "");
      }
    }
  });
}

void expect_one_order_on_any_threads(const Bits& keys) {
  on_four_threads([&] {
    Workspace workspace = tiny_workspace();
    for (const Backend& backend : our_cpu_backends()) {
      for (const DType dtype : {DType::int16, DType::int64}) {
        for (const bool first_index : {false, true}) {
          const auto values = [&](unsigned threads) {
            const Options options{
                .order = Order::any, .first_index = first_index, .threads = threads};
            return run(backend, dtype, keys, options, workspace).values;
          };
          EXPECT_EQ(values(1), values(4)) << backend.name;
        }
      }
    }
  });
}

TEST_P(Route, ThreadsDoNotChangeAnyOrder) { expect_one_order_on_any_threads(keys()); }

TEST(Routes, AnyOrderIsTheSameWhereOnlyOneThreadCountFinishesItsTable) {
  const auto late = [](std::size_t i) { return i > 2700 && unseen(i) ? route_size - i : i % 3; };
  expect_one_order_on_any_threads(series(route_size, late));
  expect_one_order_on_any_threads(
      series(route_size, [&](std::size_t i) { return spread(late(i)); }));
}

TEST(Routes, AShortInputIsSweptWhileItsGroupsAreFew) {
  // As float32, the first four are NaNs and zeros.
  const auto key = [](std::size_t id) {
    constexpr std::array<std::uint64_t, 4> special{0xffc00001, 0x80000000, 0x7fc00000, 0};
    return id < special.size() ? special.at(id) : spread(id);
  };
  const auto cycle = [&](std::size_t size, std::size_t groups) {
    return series(size, [&](std::size_t i) { return key(i % groups); });
  };
  const std::vector<std::pair<Bits, std::string_view>> cases{
      {cycle(1, 1), "sweeps"},
      {cycle(255, 1), "sweeps"},
      {cycle(101, 7), "sweeps"},
      {cycle(240, 24), "sweeps"},
      {cycle(256, 1), "table"},
      {series(200, [&](std::size_t i) { return key(i < 150 ? 0 : i); }), "table"}};
  Workspace workspace;
  for (const detail::Isa isa : {detail::Isa::baseline, detail::best_isa()}) {
    detail::chosen_isa = isa;
    for (const auto& [keys, route] : cases) {
      for (const Options& options : many_options()) {
        for (const DType dtype : {DType::uint8, DType::int16, DType::float32, DType::int64}) {
          EXPECT_EQ(run(default_backend(), dtype, keys, options, workspace).mismatch, "");
        }
        EXPECT_EQ(workspace.route(), route) << keys.size() << " keys";
      }
    }
  }
}

TEST(Routes, ALargeIdleBlockDoesNotCostASmallerCallItsLimit) {
  Workspace workspace(10'000'000);
  const auto mismatch = [&](std::size_t size) {
    return run(default_backend(), DType::int64, series(size, spread), {}, workspace).mismatch;
  };
  EXPECT_THROW(mismatch(1'200'000), OutOfMemory);
  EXPECT_EQ(mismatch(100'000), "");
}

TEST_P(Route, RunningOutOfScratchAtAnyPointLeavesTheWorkspaceUsable) {
  on_four_threads([] {
    for (const Order order : {Order::sorted, Order::first}) {
      std::size_t failures = 0;
      for (std::size_t limit = 600;; limit += limit / 8) {
        Workspace workspace = tiny_workspace(limit);
        try {
          EXPECT_EQ(
              run(default_backend(), DType::int64, keys(), all_outputs(order), workspace).mismatch,
              "");
          break;
        } catch (const OutOfMemory&) {
          ++failures;
          // `auto` would need no scratch for so few keys.
          const Backend& table = find_backend("flat_hash");
          EXPECT_EQ(run(table, DType::int64, {2, 1, 2}, all_outputs(), workspace).mismatch, "");
        }
      }
      EXPECT_GT(failures, 0);
    }
  });
}

TEST(Routes, AFixedBackendSaysWhenItCannotUseItsOwn) {
  Workspace workspace;
  run(find_backend("direct"), DType::int64, scattered(100, 9), {}, workspace);
  EXPECT_EQ(workspace.route(), "table, as the range is wide");
  run(find_backend("partitioned_hash"), DType::float16, scattered(100, 9), {}, workspace);
  EXPECT_EQ(workspace.route(), "direct");
}

TEST(Threads, StayWithinTheOptionAndTheCallersArena) {
  const auto workers = [](int arena, unsigned threads, std::size_t size) {
    Workspace workspace;
    const Options options{.threads = threads};
    return tbb::task_arena(arena).execute([&] {
      return detail::workers_for({InputView{}, options, OutputViews{}, workspace, {}}, size);
    });
  };
  EXPECT_EQ(workers(3, 0, 10'000'000), cgroup::cores_within(cgroup::cpu_quota(), 3));
  EXPECT_EQ(workers(3, 2, 10'000'000), 2);
  EXPECT_EQ(workers(3, 8, 10'000'000), 3);
  EXPECT_EQ(workers(3, 0, 10'000), 1);
}

TEST(Threads, AllRunInTheCallersArena) {
  tbb::task_arena(3).execute([] {
    detail::run_workers(
        8, [](std::size_t /*worker*/) { EXPECT_EQ(tbb::this_task_arena::max_concurrency(), 3); });
  });
}

std::string mismatch_in_cancelled_group(const Backend& backend) {
  const Bits keys = scattered(5000, 3000);
  Workspace workspace = tiny_workspace();
  const Options options{.order = Order::first, .inverse = true};
  const Outputs whole = run(backend, DType::int64, keys, options, workspace);
  Indices inverse(keys.size());
  Bits values(keys.size());
  tbb::task_group group;
  group.run_and_wait([&] {
    group.cancel();
    // Not `run`, since the oracle's own tasks would be cancelled.
    backend.run(
        {keys.data(), keys.size()}, options,
        {.values = {values.data(), 8 * keys.size()}, .inverse = {inverse.data(), 8 * keys.size()}},
        workspace);
  });
  return inverse == whole.inverse ? whole.mismatch : "changed by cancelling";
}

TEST(Threads, CallsMayBeTheCallersOwnTasksEvenCancelledOnes) {
  for (const Backend& backend : subjects()) {
    if (backend.device != Device::cpu || !backend.available()) continue;
    std::array<std::string, 8> mismatches;
    mismatches.fill("not run");
    on_four_threads([&] {
      tbb::parallel_for(std::size_t{0}, mismatches.size(), [&](std::size_t i) {
        mismatches.at(i) = mismatch_in_cancelled_group(backend);
      });
    });
    EXPECT_THAT(mismatches, testing::Each("")) << backend.name;
  }
}

}  // namespace
}  // namespace uniq::test

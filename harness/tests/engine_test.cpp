// The logic of sweeps, races and paired sweeps, on scripted workers. The tests in Python start real
// workers, and show that a crash or a hang stays in its process.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "engine/paired_sweep.hpp"
#include "engine/sweep.hpp"
#include "scripted_workers.hpp"

namespace uniqbench {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

constexpr double millisecond = 1e6;
constexpr double second = 1e9;

class Engine : public testing::Test {
 protected:
  Engine() { plan.scenarios = {{Generated{.size = 1000, .distinct = 10}, {}}}; }

  Capabilities offered_by(const std::string& program) const {
    Capabilities capabilities;
    for (const std::string& name : plan.backends) {
      capabilities.backends.push_back(
          {.name = name, .in_python = name == "python", .worker = {program, {}}});
      if (name == "plugin") capabilities.backends.back().own_file = "plugin.so";
    }
    return capabilities;
  }

  std::vector<Cell> sweep(std::vector<std::string> backends) {
    plan.backends = std::move(backends);
    const Capabilities capabilities = offered_by("");
    return Sweep(plan, capabilities, workers.starter())
        .measure(plan.scenarios[0], [this](double share) { progress.push_back(share); });
  }

  /// Each is a backend and the time of its call, in the order in which they start.
  std::vector<Status> race(const std::vector<std::pair<std::string, double>>& times,
                           Race rules = {}) {
    plan.method.race = std::move(rules);
    std::vector<std::string> names;
    for (const auto& [name, ns] : times) {
      names.push_back(name);
      if (ns > 0) workers.scripts[name].ns = {ns};
    }
    std::vector<Status> statuses;
    for (const Cell& cell : sweep(names)) statuses.push_back(cell.outcome.status);
    return statuses;
  }

  /// Compares the backend "old/a" with "new/a".
  Comparison compare(const Script& candidate, Budget budget = {}, Thresholds thresholds = {}) {
    plan.backends = {"a"};
    workers.scripts["new/a"] = candidate;
    Comparison comparison{.thresholds = thresholds};
    run_paired_sweep(
        plan, {offered_by("old/"), offered_by("new/")}, budget, workers.starter(),
        [](double /*share*/) {}, comparison);
    return comparison;
  }

  Plan plan;
  ScriptedWorkers workers;
  std::vector<double> progress;
};

TEST_F(Engine, EachRoundStartsWithAnotherBackendAndEndsWithTheFloor) {
  plan.method.rounds = 3;
  sweep({"a", "b", "c"});
  EXPECT_THAT(workers.timed,
              ElementsAre("a", "b", "c", "floor", "b", "c", "a", "floor", "c", "a", "b", "floor"));
  EXPECT_TRUE(std::ranges::is_sorted(progress));
  EXPECT_EQ(progress.back(), 1);
}

TEST_F(Engine, EachRoundHasANewWorkerWithAHashSeedThatAllBackendsShare) {
  workers.scripts["a"] = {.ns = {10, 20, 30, 40, 50}, .peak_bytes = 4096};
  workers.scripts["floor"] = {.ns = {1, 2, 3, 4, 5}};
  const Cell cell = sweep({"a", "b"}).at(0);
  EXPECT_THAT(cell.outcome.samples_ns, ElementsAre(10, 20, 30, 40, 50));
  EXPECT_EQ(cell.outcome.memory.peak_bytes, 4096);
  EXPECT_EQ(cell.floor_ns, 3);
  const auto& seeds = workers.usage["a"].hash_seeds;
  EXPECT_THAT(std::set(seeds.begin(), seeds.end()), SizeIs(5));
  EXPECT_EQ(seeds, workers.usage["b"].hash_seeds);
}

TEST_F(Engine, NoRivalIsTimedWhileAPluginsThreadsCouldSpin) {
  sweep({"a", "plugin", "b"});
  EXPECT_THAT(workers.usage["plugin"].timed_beside, ElementsAre("plugin"));
  for (const char* rival : {"a", "b", "floor"}) {
    EXPECT_FALSE(workers.usage[rival].timed_beside.contains("plugin")) << rival;
  }
}

TEST_F(Engine, APythonWorkerIsKeptForAllRoundsAndStillCheckedBeforeAndAfter) {
  EXPECT_THAT(sweep({"python"}).at(0).outcome.samples_ns, SizeIs(5));
  EXPECT_THAT(workers.usage["python"].hash_seeds, SizeIs(1));
  EXPECT_EQ(workers.usage["python"].checks, 3);
}

TEST_F(Engine, AWrongAnswerAtAnyCheckCostsThatCellAllItsTimesAndNoOtherCell) {
  sweep({"a"});
  const std::size_t checks = workers.usage["a"].checks;
  ASSERT_EQ(checks, 2 * plan.method.rounds + 1);
  for (std::size_t check = 1; check <= checks; ++check) {
    SCOPED_TRACE(check);
    workers = {.scripts = {{"a", {.wrong_at_check = check}}}};
    const std::vector<Cell> cells = sweep({"a", "b"});
    EXPECT_EQ(cells[0].outcome.status, Status::wrong);
    EXPECT_THAT(cells[0].outcome.samples_ns, IsEmpty());
    EXPECT_EQ(workers.usage["a"].checks, check);
    EXPECT_THAT(cells[1].outcome.samples_ns, SizeIs(5));
  }
}

TEST_F(Engine, ABackendThatDeclinesIsAskedOnlyOnce) {
  workers.scripts["a"] = {.declines = true};
  EXPECT_EQ(sweep({"a"}).at(0).outcome.status, Status::unsupported);
  EXPECT_THAT(workers.usage["a"].hash_seeds, SizeIs(1));
}

TEST_F(Engine, NoWorkerStartsForAWorkloadThatCannotExist) {
  plan.scenarios[0].workload =
      Generated{.dtype = uniq::DType::int8, .size = 1000, .distinct = 1000};
  EXPECT_TRUE(is_skip(sweep({"a"}).at(0).outcome.status));
  EXPECT_THAT(workers.usage, IsEmpty());
}

TEST_F(Engine, ARaceStopsABackendThatIsFarBehindWhereverItStarts) {
  EXPECT_THAT(
      race({{"early", 10 * second}, {"best", second}, {"near", 3 * second}, {"late", 4 * second}}),
      ElementsAre(Status::outpaced, Status::ok, Status::ok, Status::outpaced));
  EXPECT_EQ(workers.usage["late"].timings, 0);
}

TEST_F(Engine, ARaceStopsNoCallThatIsTooShortToJudge) {
  EXPECT_THAT(race({{"best", 1000}, {"slow", 40 * millisecond}}), Each(Status::ok));
}

TEST_F(Engine, OneSlowFirstCallDoesNotEndABackendsRace) {
  workers.scripts["unlucky"].ns = {60 * second, second};
  EXPECT_THAT(race({{"first", second}, {"unlucky", 0}}), Each(Status::ok));
}

TEST_F(Engine, ABackendThatIsWrongOrTooLargeCannotStopOthers) {
  workers.scripts["wrong"].wrong_at_check = 1;
  workers.scripts["large"].peak_bytes = 2 << 20;
  EXPECT_THAT(race({{"wrong", 1000}, {"large", 1000}, {"slow", second}}, {"", 1 << 20}),
              ElementsAre(Status::wrong, Status::ok, Status::ok));
}

TEST_F(Engine, ASlowFrameworkIsNeverStoppedButIsTimedOnlyOnce) {
  EXPECT_THAT(race({{"best", millisecond}, {"theirs", 100 * second}}, {"theirs"}),
              Each(Status::ok));
  EXPECT_EQ(workers.usage["theirs"].timings, 1);
  EXPECT_EQ(workers.usage["best"].timings, 5);
}

TEST_F(Engine, AFrameworkThatMayNotWinStopsNoOther) {
  EXPECT_THAT(race({{"theirs", 1000}, {"slow", second}}, {"theirs", 0, false}), Each(Status::ok));
}

TEST_F(Engine, APairedTimeHasTheVerdictOfItsRatioAndThreshold) {
  struct Example {
    double ns;
    double threshold;
    Verdict verdict;
  };
  for (const Example& example : {Example{1040, 0.05, Verdict::same},
                                 {1100, 0.05, Verdict::slower},
                                 {1100, 0.15, Verdict::same},
                                 {900, 0.05, Verdict::faster}}) {
    SCOPED_TRACE(example.ns);
    workers = {};
    const ComparedCell cell =
        compare({.ns = {example.ns}}, {}, {.time = example.threshold}).cells.at(0);
    EXPECT_EQ(cell.verdict, example.verdict);
    EXPECT_EQ(cell.memory_verdict(), Verdict::same);
    EXPECT_THAT(cell.candidate.outcome.samples_ns, SizeIs(12));
  }
}

TEST_F(Engine, EachPairedRoundHasNewWorkersThatShareANewHashSeed) {
  compare({});
  const auto& seeds = workers.usage["old/a"].hash_seeds;
  EXPECT_THAT(std::set(seeds.begin(), seeds.end()), SizeIs(12));
  EXPECT_EQ(seeds, workers.usage["new/a"].hash_seeds);
}

TEST_F(Engine, AnUndecidedCellGetsMoreRounds) {
  const ComparedCell cell = compare({.ns = {1000, 2000, 1000}}).cells.at(0);
  EXPECT_EQ(cell.verdict, Verdict::same);
  EXPECT_THAT(cell.candidate.outcome.samples_ns, SizeIs(16));
}

TEST_F(Engine, MoreMemoryIsAFinding) {
  const Comparison comparison = compare({.peak_bytes = 3 << 20});
  EXPECT_EQ(comparison.cells.at(0).overall(), Verdict::larger);
  EXPECT_EQ(comparison.exit_code(), exit_finding);
}

TEST_F(Engine, ACandidateThatTurnsWrongInALaterRoundFails) {
  const ComparedCell cell = compare({.wrong_at_check = 4}).cells.at(0);
  EXPECT_EQ(cell.verdict, Verdict::failed);
  EXPECT_THAT(cell.reason, HasSubstr("after the timed calls"));
}

TEST_F(Engine, OnlyAHardBudgetLeavesACellWithTooFewRounds) {
  const Comparison cut_short = compare({}, {1e-9, /*is_hard=*/true});
  EXPECT_EQ(cut_short.cells.at(0).reason, too_few_rounds);
  EXPECT_EQ(cut_short.exit_code(), exit_bad_input);
  EXPECT_EQ(compare({}, {1e-9, /*is_hard=*/false}).cells.at(0).verdict, Verdict::same);
}

}  // namespace
}  // namespace uniqbench

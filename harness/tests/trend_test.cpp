// The search for steps and drifts, on seeded simulated series.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <functional>

#include "analysis/trend.hpp"
#include "noise.hpp"
#include "report/history_formats.hpp"

namespace uniqbench {
namespace {

using Truth = std::function<double(std::size_t)>;

std::vector<TrendChange> changes_in(std::uint64_t seed, std::size_t runs, double noise,
                                    const Truth& truth) {
  Random random(seed);
  std::vector<double> series(runs);
  for (std::size_t i = 0; i < runs; ++i) series[i] = 12 + truth(i) + noise * normal(random);
  // A history gives a short series the noise of the other cells.
  return find_trend_changes(series, std::max(noise_of(series), runs < 30 ? noise : 0),
                            std::log(1.1), 10);
}

/// In how many of 100 seeded series the finds read as `expected`: "step 4 up, drift down".
int times_found(const std::string& expected, std::size_t runs, double noise, const Truth& truth) {
  int times = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    std::string text;
    for (const TrendChange& change : changes_in(seed, runs, noise, truth)) {
      text += fmt::format("{}{}{} {}{}", text.empty() ? "" : ", ", name_of(change.kind),
                          change.kind == TrendKind::step ? fmt::format(" {}", change.after) : "",
                          change.to > change.from ? "up" : "down", change.confirmed ? "" : "?");
    }
    times += text == expected ? 1 : 0;
  }
  return times;
}

TEST(Trend, FindsNothingInNoise) {
  for (const std::size_t runs : {1, 2, 8, 60, 500}) {
    EXPECT_GE(times_found("", runs, 0.1, [](std::size_t) { return 0; }), 98) << runs;
  }
}

TEST(Trend, FindsAStepAtAnyOfEightRuns) {
  for (std::size_t at = 1; at < 8; ++at) {
    const std::string expected = fmt::format("step {} up{}", at, at == 1 || at == 7 ? "?" : "");
    EXPECT_GE(times_found(expected, 8, 0.03, [&](std::size_t i) { return i < at ? 0 : 0.3; }), 90)
        << at;
  }
}

TEST(Trend, ConfirmsTwoStepsOnConsecutiveRuns) {
  const Truth truth = [](std::size_t i) { return (i < 20 ? 0 : 0.4) + (i < 21 ? 0 : 0.4); };
  EXPECT_GE(times_found("step 20 up, step 21 up", 30, 0.02, truth), 95);
  EXPECT_GE(times_found("step 20 up, step 21 up?", 22, 0.02, truth), 95);
}

TEST(Trend, FindsAShortRegressionAndItsFixInALongHistory) {
  const Truth truth = [](std::size_t i) { return i >= 400 && i < 406 ? 0.3 : 0; };
  EXPECT_GE(times_found("step 400 up, step 406 down", 600, 0.03, truth), 95);
}

TEST(Trend, PassesOverWildNights) {
  const Truth truth = [](std::size_t i) { return i % 17 == 5 || i == 30 || i == 31 ? 0.8 : 0; };
  EXPECT_GE(times_found("", 100, 0.03, truth), 95);
}

TEST(Trend, TellsADriftFromAStep) {
  const auto ramp = [](std::size_t i) { return 0.002 * static_cast<double>(i); };
  EXPECT_GE(times_found("drift up", 200, 0.04, ramp), 95);
  EXPECT_GE(times_found("drift up, step 100 down, drift up", 200, 0.03,
                        [&](std::size_t i) { return ramp(i) - (i < 100 ? 0 : 0.4); }),
            90);
}

TEST(Trend, AddsSmallStepsUpToADrift) {
  const Truth stairs = [](std::size_t i) { return 0.04 * std::floor(static_cast<double>(i) / 20); };
  EXPECT_GE(times_found("drift up", 100, 0.005, stairs), 95);
  EXPECT_GE(times_found("", 40, 0.005, stairs), 95);
}

TEST(Trend, MeasuresTheStep) {
  const auto changes = changes_in(1, 100, 0.02, [](std::size_t i) { return i < 60 ? 0 : 0.2; });
  ASSERT_EQ(changes.size(), 1);
  EXPECT_NEAR(changes[0].from, 12, 0.01);
  EXPECT_NEAR(changes[0].to, 12.2, 0.01);
}

TEST(Sparkline, ShowsAStepAndLeavesNoiseFlat) {
  EXPECT_EQ(sparkline({1, 1, 9, 1, 1, 1, 2, 2, 2, 2, 2, 2}, 4, 0.4), "▁▁██");
  EXPECT_EQ(sparkline({1, 1.02, 1.01}, 24, 0.4), "▁▁▁");
  EXPECT_EQ(sparkline({1, std::nullopt, 2, std::nullopt}, 24, 0), "▁·█·");
  EXPECT_EQ(sparkline({1, 1}, 24, 0), "▁▁");
}

}  // namespace
}  // namespace uniqbench

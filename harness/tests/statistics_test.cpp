// The statistics of `ab`, on seeded simulated samples. Nothing here is timed.
#include <gtest/gtest.h>

#include <cmath>
#include <functional>

#include "analysis/paired.hpp"
#include "engine/pairs.hpp"
#include "noise.hpp"

namespace uniqbench {
namespace {

/// The log of a time's disturbance, in a round, for the side that goes first or second.
using Noise = std::function<double(Random&, std::size_t round, bool goes_first)>;

Noise gentle(double deviation) {
  return [=](Random& random, std::size_t, bool) { return deviation * normal(random); };
}

/// One round in five meets a neighbour, and takes up to many times as long.
double skewed(Random& random, std::size_t /*round*/, bool /*goes_first*/) {
  return 0.02 * normal(random) + (random.below(5) == 0 ? -0.5 * std::log1p(-random.unit()) : 0);
}

/// The machine slows by 3% from each process to the next.
double drifting(Random& random, std::size_t round, bool goes_first) {
  return 0.03 * static_cast<double>(2 * round + (goes_first ? 0 : 1)) + 0.01 * normal(random);
}

/// A gate of ten cells and 300 rounds in all, which looks after every round. `ratio` is that of the
/// first cell. The threshold is 0 to make any interval that misses an alarm.
std::vector<Verdict> simulate_gate(std::uint64_t seed, const Noise& noise, double ratio,
                                   double threshold = 0.05) {
  constexpr std::size_t cells = 10;
  const PairedTest test(cells, {.time = threshold});
  const Change steady_memory{{}, 1};
  Random random(seed);
  std::vector<Sides<std::vector<double>>> samples(cells);
  const auto change = [&](std::size_t cell) {
    return test.time(samples[cell][0], samples[cell][1]);
  };
  const auto wanted = [&](std::size_t cell) {
    return samples[cell][0].empty() ? 1 : rounds_wanted(change(cell), steady_memory);
  };
  for (std::size_t left = 300, before = 0; left != before;) {
    before = left;
    for (std::size_t cell = 0; cell < cells; ++cell) {
      for (std::size_t done = 0; left > 0 && done < wanted(cell); ++done, --left) {
        const std::size_t round = samples[cell][0].size();
        const std::size_t first = first_side(seed, std::to_string(cell), round);
        for (const std::size_t side : {0, 1}) {
          const double truth = side == 1 && cell == 0 ? ratio : 1;
          samples[cell].at(side).push_back(truth * std::exp(noise(random, round, side == first)));
        }
      }
    }
  }
  std::vector<Verdict> verdicts(cells);
  for (std::size_t cell = 0; cell < cells; ++cell) {
    verdicts[cell] = change(cell).verdict(Verdict::slower, Verdict::faster);
  }
  return verdicts;
}

int count_gates(int gates, const std::function<bool(std::uint64_t)>& holds) {
  int count = 0;
  for (int seed = 0; seed < gates; ++seed) count += holds(seed) ? 1 : 0;
  return count;
}

TEST(SignTest, RanksAreSciPys) {
  // The number of k below n / 2 with (n + 1) * scipy.stats.binom.pmf(k, n, 0.5) <= alpha.
  const std::array<std::size_t, 10> sizes{7, 8, 14, 15, 24, 25, 30, 100, 1000, 5000};
  const std::map<double, std::array<std::size_t, 10>> ranks{
      {0.05, {0, 1, 2, 2, 5, 6, 7, 35, 445, 2368}},
      {0.0005, {0, 0, 0, 1, 3, 3, 4, 29, 427, 2330}},
      {1e-6, {0, 0, 0, 0, 0, 1, 2, 23, 408, 2289}}};
  for (const auto& [alpha, expected] : ranks) {
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      EXPECT_EQ(bounding_rank(sizes.at(i), alpha, StoppingRule::sequential), expected.at(i))
          << sizes.at(i) << " " << alpha;
    }
  }
  EXPECT_EQ(least_samples(0.0005, StoppingRule::sequential), 15);
}

TEST(SignTest, AnIntervalIsSciPys) {
  const Interval interval =
      median_interval({1.41, 2.27, 1.39, 0.27, 2.47, 1.56, 0.58, 1.79, 1.44, 1.34, 1.03, 1.73,
                       0.48, 0.85, 0.62, 1.82, 1.04, 0.75, 0.46, 0.77, 1.01, 0.76, 3.65, 2.74},
                      0.05, StoppingRule::sequential);
  EXPECT_DOUBLE_EQ(interval.estimate, 1.19);
  EXPECT_EQ(interval.low, 0.62);
  EXPECT_EQ(interval.high, 1.82);
}

TEST(SignTest, CoversTheMedianOfSkewedNoiseAtEveryLook) {
  const int misses = count_gates(400, [](std::uint64_t seed) {
    Random random(seed);
    std::vector<double> samples;
    while (samples.size() < 60) {
      samples.push_back(std::exp(2 * normal(random)));
      const Interval interval = median_interval(samples, 0.2, StoppingRule::sequential);
      if (interval.low > 1 || interval.high < 1) return true;
    }
    return false;
  });
  EXPECT_LE(misses, 80);
  EXPECT_GE(misses, 20) << "it is far wider than it need be";
}

TEST(Gate, RaisesAtMostOneFalseAlarmInAHundred) {
  for (const Noise& noise : {gentle(0.2), Noise(skewed), Noise(drifting)}) {
    const int alarms = count_gates(200, [&](std::uint64_t seed) {
      return std::ranges::count(simulate_gate(seed, noise, 1, 0), Verdict::inconclusive) < 10;
    });
    EXPECT_LE(alarms, 2);
  }
}

TEST(Gate, FindsASlowdownNineTimesInTen) {
  for (const auto& [noise, ratio] :
       {std::pair{gentle(0.04), 1.10}, {Noise(skewed), 1.25}, {Noise(drifting), 1.10}}) {
    const int found = count_gates(50, [&, noise = noise, ratio = ratio](std::uint64_t seed) {
      return simulate_gate(seed, noise, ratio)[0] == Verdict::slower;
    });
    EXPECT_GE(found, 45) << ratio;
  }
}

TEST(Gate, LetsAShiftBelowTheThresholdPass) {
  EXPECT_EQ(count_gates(50,
                        [](std::uint64_t seed) {
                          return simulate_gate(seed, gentle(0.02), 1.03)[0] == Verdict::slower;
                        }),
            0);
}

TEST(Gate, SaysSameOnlyWhenItKnows) {
  EXPECT_EQ(simulate_gate(1, gentle(0.01), 1), std::vector(10, Verdict::same));
  EXPECT_EQ(simulate_gate(1, gentle(0.5), 1), std::vector(10, Verdict::inconclusive));
  EXPECT_EQ(simulate_gate(1, gentle(0.01), 0.8)[0], Verdict::faster);
}

TEST(Gate, MemoryMustPassBothThresholds) {
  const auto verdict = [](double before_mib, double after_mib) {
    return PairedTest(1, {})
        .memory(std::vector(20, before_mib * 0x1p20), std::vector(20, after_mib * 0x1p20))
        .verdict(Verdict::larger, Verdict::smaller);
  };
  EXPECT_EQ(verdict(1, 1.9), Verdict::same);
  EXPECT_EQ(verdict(100, 109), Verdict::same);
  EXPECT_EQ(verdict(1, 2.1), Verdict::larger);
  EXPECT_EQ(verdict(100, 111), Verdict::larger);
  EXPECT_EQ(verdict(100, 89), Verdict::smaller);
}

TEST(Gate, OwesASuspectMoreThanItsScreening) {
  const PairedTest test(10, {});
  const Change steady_memory{{}, 1};
  const auto owed = [&](double usual) {
    std::vector<double> candidate(test.least_rounds(), usual);
    candidate[0] = 0.5;
    const std::vector<double> baseline(candidate.size(), 1);
    return test.rounds_owed(test.time(baseline, candidate), steady_memory);
  };
  EXPECT_EQ(owed(1), 15);
  EXPECT_EQ(owed(10), 45);
  EXPECT_EQ(PairedTest(1, {}).least_rounds(), 12);
  EXPECT_EQ(PairedTest(100, {}).least_rounds(), 19);
}

TEST(Gate, EachTwoRoundsHaveBothOrders) {
  std::size_t baseline_first = 0;
  for (std::size_t round = 0; round < 200; round += 2) {
    EXPECT_EQ(first_side(1, "cell", round) + first_side(1, "cell", round + 1), 1);
    baseline_first += first_side(1, "cell", round);
  }
  EXPECT_NEAR(static_cast<double>(baseline_first), 50, 20);
}

}  // namespace
}  // namespace uniqbench

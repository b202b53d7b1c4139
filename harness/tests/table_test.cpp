#include <gmock/gmock.h>

#include <sstream>

#include "analysis/ranking.hpp"
#include "report/table.hpp"

namespace uniqbench {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

/// On 1000 keys from a file of that name.
Cell cell_of(const std::string& backend, const std::string& file, Outcome outcome) {
  return {backend,
          {.id = "input=" + file, .size = 1000, .distinct = 10, .inputs = 1, .input = file},
          {},
          std::move(outcome)};
}

Cell timed(const std::string& backend, const std::string& file, std::vector<double> samples) {
  return cell_of(backend, file, {.samples_ns = std::move(samples), .memory = {2048}});
}

std::vector<std::string> winners(const std::vector<Cell>& cells) {
  std::vector<std::string> result;
  const auto contests = rankings_of(cells);
  for (const RankedCell& entry : contests.at(0).ranked) {
    if (entry.wins) result.push_back(entry.cell->backend);
  }
  return result;
}

TEST(Standings, CloseTimesAndNearOnesThatMayBeEqualAreATie) {
  const auto steady = [](double ns) { return std::vector(5, ns); };
  EXPECT_THAT(
      winners({timed("far", "a", steady(106)), timed("close", "a", steady(104)),
               timed("best", "a", steady(100)), timed("noisy", "a", {80, 90, 120, 160, 170}),
               timed("slow", "a", {80, 90, 600, 610, 620})}),
      testing::ElementsAre("best", "close", "noisy"));
}

TEST(Standings, RankByGeometricMeanAndLeaveAFailedBackendUnranked) {
  const std::vector cells{timed("steady", "a", {200}), timed("spiky", "a", {100}),
                          timed("failed", "a", {100}), timed("steady", "b", {100}),
                          timed("spiky", "b", {800}),  cell_of("failed", "b", {Status::wrong})};
  const auto standings = scores_of(rankings_of(cells));
  ASSERT_EQ(standings.size(), 3);
  EXPECT_EQ(standings[0].backend, "steady");
  EXPECT_NEAR(standings[0].mean, 1.41421, 1e-5);
  EXPECT_NEAR(standings[1].mean, 2.82843, 1e-5);
  EXPECT_EQ(standings[1].worst, 8);
  EXPECT_EQ(standings[2].backend, "failed");
  EXPECT_EQ(standings[2].place, 0);
}

TEST(Standings, ABackendThatDeclinedAWorkloadIsUnranked) {
  const std::vector cells{timed("picky", "a", {100}), timed("whole", "a", {200}),
                          cell_of("picky", "b", {Status::unsupported}), timed("whole", "b", {100})};
  const auto standings = scores_of(rankings_of(cells));
  EXPECT_EQ(standings.at(0).backend, "whole");
  EXPECT_EQ(standings.at(0).place, 1);
  EXPECT_EQ(standings.at(1).place, 0);
}

TEST(Table, ShowsTheWinnerPerKeyAndAgainstTheMap) {
  const std::string text = render_table(
      {timed("std_unordered_map", "a", {9000}), timed("fast", "a", {1800, 1900, 2000, 2100, 2200})},
      {});
  EXPECT_THAT(text, ContainsRegex("10 distinct +fast +2.00 +±5% +- +4.50x +2.0 KiB\n"));
  EXPECT_THAT(text, Not(HasSubstr("\x1b")));
}

TEST(Table, MarksTies) {
  const std::string text = render_table({timed("one", "a", {100}), timed("two", "a", {101})}, {});
  EXPECT_THAT(text, ContainsRegex("= one .*\n +\\= two"));
  EXPECT_THAT(text, ContainsRegex("1= +one .*\n +1= +two"));
}

TEST(Table, NamesASkippedBackendOnce) {
  const Outcome no_card{Status::unavailable, "no card"};
  const std::string text = render_table({timed("cpu", "a", {1}), cell_of("gpu", "a", no_card),
                                         timed("cpu", "b", {1}), cell_of("gpu", "b", no_card)},
                                        {});
  EXPECT_THAT(text, HasSubstr("gpu: no card"));
  EXPECT_EQ(text.find("gpu"), text.rfind("gpu"));
}

TEST(Table, FitsItsWidthAndKeepsUsersTextInert) {
  const std::string file = std::string(150, 'f') + "\x1b[2J\n";
  std::istringstream lines(render_table(
      {timed("tbb_concurrent_hash", file, {1e14}), timed("std_unordered_map", file, {1}),
       cell_of("bad", file, {Status::crashed, std::string(300, 'r')})},
      {.all_backends = true}));
  for (std::string line; std::getline(lines, line);) {
    std::erase(line, '\xc2');  // The first byte of a plus-minus sign.
    EXPECT_LE(line.size(), line_width) << line;
    EXPECT_THAT(line, Not(HasSubstr("\x1b")));
  }
}

}  // namespace
}  // namespace uniqbench

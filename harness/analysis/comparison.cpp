#include "analysis/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace uniqbench {
namespace {

std::string status_text(const Outcome& outcome) {
  return fmt::format("{}: {}", name_of(outcome.status), outcome.reason);
}

std::pair<Verdict, std::string> verdict_of_statuses(const Outcome& before, const Outcome& after) {
  if (is_finding(after.status)) {
    const bool old = is_finding(before.status);
    return {Verdict::failed, status_text(after) + (old ? " (the baseline fails too)" : "")};
  }
  if (is_skip(after.status)) {
    if (is_skip(before.status) || after.status == Status::outpaced) {
      return {Verdict::skipped, after.reason};
    }
    return {Verdict::failed, "disappeared: " + after.reason};
  }
  if (before.status != Status::ok) return {Verdict::added, "the baseline: " + status_text(before)};
  return {Verdict::inconclusive, ""};
}

}  // namespace

bool Change::is_bounded() const { return std::isfinite(interval.low); }

Verdict Change::verdict(Verdict more, Verdict less) const {
  if (interval.low > 0 && interval.estimate > threshold) return more;
  if (interval.high < 0 && interval.estimate < -threshold) return less;
  if (interval.low >= -threshold && interval.high <= threshold) return Verdict::same;
  return Verdict::inconclusive;
}

bool Change::is_settled() const {
  return interval.low > threshold || interval.high < -threshold ||
         (interval.low >= -threshold && interval.high <= threshold);
}

Change time_change(const Interval& log_ratio, const Thresholds& thresholds) {
  return {log_ratio, std::log1p(thresholds.time)};
}

Change memory_change(const Interval& bytes, double baseline_bytes, const Thresholds& thresholds) {
  return {bytes, std::max(thresholds.memory * baseline_bytes,
                          static_cast<double>(thresholds.memory_bytes))};
}

std::optional<Verdict> ComparedCell::memory_verdict() const {
  if (!memory) return std::nullopt;
  return memory->verdict(Verdict::larger, Verdict::smaller);
}

Verdict ComparedCell::overall() const {
  return std::min(verdict, memory_verdict().value_or(verdict));
}

bool ComparedCell::fails(bool strict) const {
  if (strict && is_finding(baseline.outcome.status)) return true;
  return overall() <= (strict ? Verdict::inconclusive : Verdict::larger);
}

bool ComparedCell::fails_on_both_sides() const {
  return is_finding(baseline.outcome.status) && is_finding(candidate.outcome.status);
}

void ComparedCell::set_changes(const Change& of_time, const std::optional<Change>& of_memory) {
  time = of_time;
  memory = of_memory;
  verdict = of_time.verdict(Verdict::slower, Verdict::faster);
}

ComparedCell compare_statuses(Cell baseline, Cell candidate) {
  auto [verdict, reason] = verdict_of_statuses(baseline.outcome, candidate.outcome);
  return {std::move(baseline), std::move(candidate), verdict, std::move(reason)};
}

std::size_t Comparison::count(Verdict verdict) const {
  return std::ranges::count(cells, verdict, &ComparedCell::overall);
}

void Comparison::note_problems(const std::string& advice) {
  if (std::ranges::none_of(cells, [](const ComparedCell& cell) { return cell.time.has_value(); })) {
    problems.emplace_back("no cell has a time on both sides, so none was compared");
  }
  if (const auto broken = std::ranges::count_if(cells, &ComparedCell::fails_on_both_sides)) {
    problems.push_back(fmt::format("both sides fail in {}", counted(broken, "cell")));
  }
  const std::size_t too_few = std::ranges::count(cells, too_few_rounds, &ComparedCell::reason);
  if (too_few > 0) {
    problems.push_back(
        fmt::format("{} had too few rounds for a verdict; {}", counted(too_few, "cell"), advice));
  }
}

int Comparison::exit_code() const {
  const auto any_fails = [&](bool strictly) {
    // A cell that fails in the baseline too is not the candidate's fault, and must not mislead `git
    // bisect`.
    return std::ranges::any_of(cells, [&](const ComparedCell& cell) {
      return cell.fails(strictly) && !cell.fails_on_both_sides();
    });
  };
  if (any_fails(false)) return exit_finding;
  if (!problems.empty()) return exit_bad_input;
  return any_fails(strict) ? exit_finding : exit_ok;
}

}  // namespace uniqbench

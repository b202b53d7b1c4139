#include "analysis/ranking.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <tuple>

#include "model/quantile.hpp"

namespace uniqbench {
namespace {

/// Five rounds, the fewest that a run has, give an interval that misses 6.25% of the time.
constexpr double margin_alpha = 0.1;

class GeometricMean {
 public:
  void add(double value) {
    log_sum_ += std::log(value);
    ++count_;
  }
  std::optional<double> value() const {
    return count_ == 0 ? std::nullopt : std::optional(std::exp(log_sum_ / count_));
  }

 private:
  double log_sum_ = 0;
  int count_ = 0;
};

void rank_ok_cells(Ranking& ranking) {
  for (const Cell* cell : ranking.cells) {
    if (cell->outcome.status != Status::ok) continue;
    const std::vector<double>& samples = cell->outcome.samples_ns;
    ranking.ranked.push_back(
        {cell, median(samples), quantile(samples, 0.25), quantile(samples, 0.75)});
  }
  std::ranges::stable_sort(ranking.ranked, {}, &RankedCell::median_ns);
  for (RankedCell& entry : ranking.ranked) {
    const RankedCell& best = ranking.ranked.front();
    const bool may_be_equal = time_ratio_of(*entry.cell, *best.cell).ratio.low <= 1;
    entry.wins =
        entry.median_ns <= best.median_ns * (1 + (may_be_equal ? noisy_tie_margin : tie_margin));
  }
}

BackendScore score_of(const std::string& backend, std::size_t findings,
                      const std::vector<Ranking>& rankings) {
  BackendScore score{.backend = backend, .findings = findings};
  GeometricMean overall;
  std::array<GeometricMean, names<uniq::Order>.size()> by_order;
  for (const Ranking& ranking : rankings) {
    const RankedCell* entry = ranking.find(backend);
    if (entry == nullptr) continue;
    const double slowdown = entry->median_ns / ranking.ranked.front().median_ns;
    overall.add(slowdown);
    by_order.at(static_cast<std::size_t>(entry->cell->settings.options.order)).add(slowdown);
    score.worst = std::max(score.worst, slowdown);
    score.wins += entry->wins ? 1 : 0;
    ++score.finished;
  }
  score.mean = overall.value().value_or(1);
  std::ranges::transform(by_order, score.mean_by_order.begin(), &GeometricMean::value);
  return score;
}

}  // namespace

TimeRatio time_ratio_of(const Cell& slower, const Cell& faster) {
  const std::vector<double>& longer = slower.outcome.samples_ns;
  const std::vector<double>& shorter = faster.outcome.samples_ns;
  const double estimate = median(longer) / median(shorter);
  const std::size_t rank = bounding_rank(longer.size(), margin_alpha, StoppingRule::fixed);
  if (longer.size() != shorter.size() || rank == 0) return {unbounded(estimate)};
  std::vector<double> ratios(longer.size());
  std::ranges::transform(longer, shorter, ratios.begin(), std::divides());
  const Interval paired = median_interval(std::move(ratios), margin_alpha, StoppingRule::fixed);
  return {{estimate, std::min(paired.low, estimate), std::max(paired.high, estimate)},
          1 - miss_chance(longer.size(), rank, StoppingRule::fixed)};
}

const RankedCell* Ranking::find(std::string_view backend) const {
  const auto found = std::ranges::find_if(
      ranked, [&](const RankedCell& entry) { return entry.cell->backend == backend; });
  return found == ranked.end() ? nullptr : &*found;
}

Ranking rank_cells(std::vector<const Cell*> cells) {
  Ranking ranking{std::move(cells), {}};
  rank_ok_cells(ranking);
  return ranking;
}

std::vector<Ranking> rankings_of(const std::vector<Cell>& cells) {
  std::vector<Ranking> rankings;
  std::map<std::string, std::size_t> index_of;
  for (const Cell& cell : cells) {
    const auto [entry, added] = index_of.try_emplace(cell.scenario_id(), rankings.size());
    if (added) rankings.emplace_back();
    rankings[entry->second].cells.push_back(&cell);
  }
  for (Ranking& ranking : rankings) rank_ok_cells(ranking);
  return rankings;
}

std::vector<BackendScore> scores_of(const std::vector<Ranking>& rankings) {
  std::map<std::string, std::size_t> findings;
  for (const Ranking& ranking : rankings) {
    for (const Cell* cell : ranking.cells) {
      const Status status = cell->outcome.status;
      if (!is_skip(status)) findings[cell->backend] += is_finding(status) ? 1 : 0;
    }
  }
  std::vector<BackendScore> scores;
  scores.reserve(findings.size());
  for (const auto& [backend, count] : findings) {
    scores.push_back(score_of(backend, count, rankings));
  }
  std::size_t most_finished = 0;
  for (const BackendScore& score : scores) {
    if (score.findings == 0) most_finished = std::max(most_finished, score.finished);
  }
  const auto has_place = [&](const BackendScore& score) {
    return score.findings == 0 && score.finished == most_finished;
  };
  std::ranges::stable_sort(scores, {}, [&](const BackendScore& score) {
    return std::tuple(score.findings > 0, !has_place(score), score.mean);
  });

  std::size_t leader = 0;  // The first backend of the current tie.
  for (std::size_t i = 0; i < scores.size() && has_place(scores[i]); ++i) {
    if (scores[i].mean > scores[leader].mean * (1 + tie_margin)) leader = i;
    scores[i].place = leader + 1;
  }
  return scores;
}

}  // namespace uniqbench

#include "analysis/recommendation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "analysis/crossovers.hpp"
#include "common/quantile.hpp"

namespace uniqbench {
namespace {

/// Five rounds, the fewest that a run has, give 93.75%.
constexpr double least_confidence = 0.9;

/// It adapts to keys that were not measured, so a tie goes to it.
bool is_automatic(const std::string& backend) { return backend == "auto" || backend == "gpu_auto"; }

class Omissions {
 public:
  void add(Omission::Kind kind, const std::string& reason, const std::string& backend) {
    auto& backends = by_reason_[{kind, reason}];
    if (std::ranges::count(backends, backend) == 0) backends.push_back(backend);
  }

  std::vector<Omission> list() const {
    std::vector<Omission> result;
    result.reserve(by_reason_.size());
    for (const auto& [key, backends] : by_reason_) {
      result.push_back({key.first, key.second, backends});
    }
    return result;
  }

 private:
  std::map<std::pair<Omission::Kind, std::string>, std::vector<std::string>> by_reason_;
};

class Judgement {
 public:
  Judgement(const std::vector<Cell>& run, const Wishes& wishes) : wishes_(wishes) {
    for (const Cell& cell : run) {
      const Status status = cell.outcome.status;
      if ((status == Status::wrong || status == Status::crashed) &&
          distrusted_.insert(cell.backend).second) {
        omissions.add(Omission::Kind::failed, failure_text(cell), cell.backend);
      }
    }
  }

  /// Notes why not.
  bool may_win(const Cell& cell) {
    using enum Omission::Kind;
    const Outcome& outcome = cell.outcome;
    if (distrusted_.contains(cell.backend) ||
        (!wishes_.backends.empty() && !wishes_.backends.contains(cell.backend) &&
         std::ranges::count(wishes_.frameworks, cell.backend) == 0)) {
      return false;
    }
    if (is_finding(outcome.status)) {
      omissions.add(failed, failure_text(cell), cell.backend);
    } else if (outcome.status != Status::ok) {
      omissions.add(outcome.status == Status::outpaced ? outpaced : unmeasured, outcome.reason,
                    cell.backend);
    } else if (wishes_.max_memory > 0 && outcome.memory.headline() > wishes_.max_memory) {
      omissions.add(too_large, "a call takes over " + bytes_text(wishes_.max_memory), cell.backend);
    } else {
      return wishes_.backends.empty() || wishes_.backends.contains(cell.backend);
    }
    return false;
  }

  const Cell* framework_in(const Contest& contest) const {
    for (const std::string& name : wishes_.frameworks) {
      const Entry* entry = contest.find(name);
      if (entry != nullptr && !distrusted_.contains(name)) return entry->cell;
    }
    return nullptr;
  }

  Omissions omissions;

 private:
  static std::string failure_text(const Cell& cell) {
    return fmt::format("{} on {}: {}", name_of(cell.outcome.status), cell.step_id(),
                       cell.outcome.reason);
  }

  const Wishes& wishes_;
  std::set<std::string> distrusted_;
};

Margin margin_of(const Cell& slower, const Cell& faster) {
  const std::vector<double>& longer = slower.outcome.samples_ns;
  const std::vector<double>& shorter = faster.outcome.samples_ns;
  Margin margin{unbounded(median(longer) / median(shorter))};
  if (longer.size() != shorter.size()) return margin;
  std::vector<double> ratios(longer.size());
  std::ranges::transform(longer, shorter, ratios.begin(), std::divides());
  std::ranges::sort(ratios);

  // The sign test. The median lies outside the ranks i and n - 1 - i only if at most i samples
  // fall on one side of it.
  const auto n = static_cast<double>(ratios.size());
  double log_chance = -n * std::numbers::ln2;
  double tail = 0;
  for (std::size_t i = 0; 2 * i + 1 < ratios.size(); ++i) {
    tail += std::exp(log_chance);
    if (1 - 2 * tail < least_confidence) break;
    margin.confidence = 1 - 2 * tail;
    margin.ratio.low = std::min(ratios[i], margin.ratio.estimate);
    margin.ratio.high = std::max(ratios[ratios.size() - 1 - i], margin.ratio.estimate);
    const auto below = static_cast<double>(i);
    log_chance += std::log((n - below) / (below + 1));
  }
  return margin;
}

/// Where the rounds pair up, their interval says more than the table's overlap of quartiles.
bool ties_with(const Entry& entry, const Entry& fastest) {
  const Margin margin = margin_of(*entry.cell, *fastest.cell);
  if (margin.confidence == 0) return entry.wins;
  const double allowed = margin.ratio.low <= 1 ? noisy_tie_margin : tie_margin;
  return entry.median_ns <= fastest.median_ns * (1 + allowed);
}

Decision decide(const std::vector<Entry>& entries, const Cell* framework) {
  Decision decision{.framework = framework, .entries = entries};
  for (const Entry& entry : entries) {
    if (ties_with(entry, entries.front())) decision.tied.push_back(entry.cell);
  }
  const auto automatic = std::ranges::find_if(decision.tied, is_automatic, &Cell::backend);
  decision.winner = automatic != decision.tied.end() ? *automatic : decision.tied.front();
  std::erase(decision.tied, decision.winner);
  if (entries.size() > 1) {
    decision.runner_up = entries[entries[0].cell == decision.winner ? 1 : 0].cell;
    decision.margin = margin_of(*decision.runner_up, *decision.winner);
  }
  if (framework != nullptr) decision.gain = margin_of(*framework, *decision.winner);
  return decision;
}

const Standing& best_by(const std::vector<Standing>& standings, double Standing::* figure) {
  const Standing& best = *std::ranges::min_element(standings, {}, figure);
  const auto automatic = std::ranges::find_if(standings, [&](const Standing& standing) {
    return is_automatic(standing.backend) && standing.*figure <= best.*figure * (1 + tie_margin);
  });
  return automatic != standings.end() ? *automatic : best;
}

}  // namespace

bool Decision::is_among_best(const std::string& backend) const {
  return winner->backend == backend || std::ranges::count(tied, backend, &Cell::backend) > 0;
}

const Standing& Recommendation::best_by_mean() const { return best_by(standings, &Standing::mean); }

const Standing& Recommendation::best_by_worst() const {
  return best_by(standings, &Standing::worst);
}

std::string Recommendation::winner() const {
  return decisions.size() == 1 ? decisions[0].winner->backend : best_by_mean().backend;
}

Recommendation recommend(const std::vector<Cell>& run, const std::vector<Contest>& contests,
                         const Wishes& wishes) {
  Recommendation result;
  Judgement judgement(run, wishes);
  std::vector<Contest> narrowed;
  for (const Contest& contest : contests) {
    std::vector<const Cell*> cells = contest.cells;
    std::erase_if(cells, [&](const Cell* cell) { return !judgement.may_win(*cell); });
    if (!cells.empty()) {
      narrowed.push_back(contest_of(std::move(cells)));
      result.decisions.push_back(decide(narrowed.back().entries, judgement.framework_in(contest)));
    } else if (!contest.entries.empty()) {
      result.undecided.push_back(contest.cells.front());
    }
  }
  result.standings = standings_of(narrowed);
  std::erase_if(result.standings, [](const Standing& standing) { return standing.place == 0; });
  result.crossovers = find_crossovers(result.decisions);
  result.omissions = judgement.omissions.list();
  return result;
}

}  // namespace uniqbench

#include "analysis/recommendation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/crossovers.hpp"

namespace uniqbench {
namespace {

/// These backends adapt to keys that were not measured, so they win a tie.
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

/// Decides which cells may be recommended, and collects the reasons for leaving out the others.
class Eligibility {
 public:
  Eligibility(const std::vector<Cell>& run, const Constraints& constraints)
      : constraints_(constraints) {
    for (const Cell& cell : run) {
      const Status status = cell.outcome.status;
      if ((status == Status::wrong || status == Status::crashed) &&
          distrusted_.insert(cell.backend).second) {
        omissions.add(Omission::Kind::failed, failure_text(cell), cell.backend);
      }
    }
  }

  /// If the answer is no, the reason is added to `omissions`.
  bool may_win(const Cell& cell) {
    using enum Omission::Kind;
    const Outcome& outcome = cell.outcome;
    if (distrusted_.contains(cell.backend) ||
        (!constraints_.backends.empty() && !constraints_.backends.contains(cell.backend) &&
         std::ranges::count(constraints_.frameworks, cell.backend) == 0)) {
      return false;
    }
    if (is_finding(outcome.status)) {
      omissions.add(failed, failure_text(cell), cell.backend);
    } else if (outcome.status != Status::ok) {
      omissions.add(outcome.status == Status::outpaced ? outpaced : unmeasured, outcome.reason,
                    cell.backend);
    } else if (constraints_.max_memory > 0 && !outcome.memory.headline()) {
      omissions.add(unmeasured, "its memory cannot be measured, so it may be over the limit",
                    cell.backend);
    } else if (!outcome.memory.fits(constraints_.max_memory)) {
      omissions.add(too_large, "a call takes over " + bytes_text(constraints_.max_memory),
                    cell.backend);
    } else {
      return constraints_.backends.empty() || constraints_.backends.contains(cell.backend);
    }
    return false;
  }

  const Cell* framework_in(const Ranking& ranking) const {
    for (const std::string& name : constraints_.frameworks) {
      const RankedCell* entry = ranking.find(name);
      if (entry != nullptr && !distrusted_.contains(name)) return entry->cell;
    }
    return nullptr;
  }

  Omissions omissions;

 private:
  static std::string failure_text(const Cell& cell) {
    return fmt::format("{} on {}: {}", name_of(cell.outcome.status), cell.scenario_id(),
                       cell.outcome.reason);
  }

  const Constraints& constraints_;
  std::set<std::string> distrusted_;
};

Decision decide(const std::vector<RankedCell>& ranked, const Cell* framework,
                const Manifest& manifest) {
  Decision decision{.ranked = ranked};
  for (const RankedCell& entry : ranked) {
    if (entry.wins) decision.tied.push_back(entry.cell);
  }
  const auto automatic = std::ranges::find_if(decision.tied, is_automatic, &Cell::backend);
  decision.winner = automatic != decision.tied.end() ? *automatic : decision.tied.front();
  std::erase(decision.tied, decision.winner);
  if (ranked.size() > 1) {
    decision.runner_up = ranked[ranked[0].cell == decision.winner ? 1 : 0].cell;
    decision.margin = time_ratio_of(*decision.runner_up, *decision.winner);
  }
  if (framework == nullptr) return decision;
  decision.omits_python_call = manifest.was_in_python(framework->backend) &&
                               !manifest.was_in_python(decision.winner->backend);
  decision.omits_gain =
      decision.omits_python_call && framework->settings.allocation == AllocationMode::reused;
  if (!decision.omits_gain) {
    decision.framework = framework;
    decision.gain = time_ratio_of(*framework, *decision.winner);
  }
  return decision;
}

const BackendScore& best_by(const std::vector<BackendScore>& scores,
                            double BackendScore::* figure) {
  const BackendScore& best = *std::ranges::min_element(scores, {}, figure);
  const auto automatic = std::ranges::find_if(scores, [&](const BackendScore& score) {
    return is_automatic(score.backend) && score.*figure <= best.*figure * (1 + tie_margin);
  });
  return automatic != scores.end() ? *automatic : best;
}

}  // namespace

bool Decision::is_among_best(const std::string& backend) const {
  return winner->backend == backend || std::ranges::count(tied, backend, &Cell::backend) > 0;
}

const BackendScore& Recommendation::best_by_mean() const {
  return best_by(scores, &BackendScore::mean);
}

const BackendScore& Recommendation::best_by_worst() const {
  return best_by(scores, &BackendScore::worst);
}

std::string Recommendation::winner() const {
  return decisions.size() == 1 ? decisions[0].winner->backend : best_by_mean().backend;
}

Recommendation recommend(const StoredRun& run, const std::vector<Ranking>& rankings,
                         const Constraints& constraints) {
  Recommendation result;
  Eligibility eligibility(run.cells, constraints);
  std::vector<Ranking> narrowed;
  for (const Ranking& ranking : rankings) {
    std::vector<const Cell*> cells = ranking.cells;
    std::erase_if(cells, [&](const Cell* cell) { return !eligibility.may_win(*cell); });
    if (!cells.empty()) {
      narrowed.push_back(rank_cells(std::move(cells)));
      result.decisions.push_back(
          decide(narrowed.back().ranked, eligibility.framework_in(ranking), run.manifest));
    } else if (!ranking.ranked.empty()) {
      result.undecided.push_back(ranking.cells.front());
    }
  }
  result.scores = scores_of(narrowed);
  std::erase_if(result.scores, [](const BackendScore& score) { return score.place == 0; });
  result.crossovers = find_crossovers(result.decisions);
  result.omissions = eligibility.omissions.list();
  return result;
}

}  // namespace uniqbench

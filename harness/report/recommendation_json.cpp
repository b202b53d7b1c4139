// A recommendation as JSON.
#include <algorithm>

#include "model/json.hpp"
#include "report/recommendation_formats.hpp"

namespace uniqbench {
namespace {

constexpr int recommendation_schema_version = 1;

/// The cell, without the fields that all of a decision's cells share.
Json contender_json(const Cell& cell) {
  Json json = to_json(cell);
  for (const char* shared : {"workload", "request", "status", "reason"}) json.erase(shared);
  return json;
}

Json rival_json(const Cell* rival, const TimeRatio& margin) {
  if (rival == nullptr) return {};
  const bool bounded = margin.confidence > 0;
  Json json = contender_json(*rival);
  json.update({{"ratio", margin.ratio.estimate},
               {"ratio_low", null_unless(bounded, margin.ratio.low)},
               {"ratio_high", null_unless(bounded, margin.ratio.high)},
               {"confidence", null_unless(bounded, margin.confidence)}});
  return json;
}

Json decision_json(const Decision& decision) {
  const Json cell = to_json(*decision.winner);
  std::vector<std::string> tied(decision.tied.size());
  std::ranges::transform(decision.tied, tied.begin(), &Cell::backend);
  return {{"workload", cell.at("workload")},
          {"request", cell.at("request")},
          {"winner", contender_json(*decision.winner)},
          {"tied", tied},
          {"runner_up", rival_json(decision.runner_up, decision.margin)},
          {"framework", rival_json(decision.framework, decision.gain)}};
}

Json score_json(const BackendScore& score) {
  return {{"backend", score.backend},
          {"mean", score.mean},
          {"worst", score.worst},
          {"workloads", score.finished}};
}

Json crossover_json(const Crossover& crossover) {
  const auto side = [](const Cell& cell) {
    return Json{{"id", cell.id()},
                {"backend", cell.backend},
                {"size", cell.workload.size},
                {"distinct", cell.workload.distinct}};
  };
  return {{"axis", name_of(crossover.axis)},
          {"below", side(*crossover.below)},
          {"above", side(*crossover.above)}};
}

Json omission_json(const Omission& omission) {
  return {{"kind", name_of(omission.kind)},
          {"backends", omission.backends},
          {"reason", omission.reason}};
}

Json policy_json(const RecommendationReport& report) {
  if (!report.policy) return {};
  const FittedPolicy& policy = *report.policy;
  return {{"file", report.policy_path},
          {"rules", policy.rules.size()},
          {"workloads", policy.workloads},
          {"held_out", or_null(policy.held_out)},
          {"held_out_without_auto", or_null(policy.held_out_without_auto)}};
}

}  // namespace

std::string recommendation_json(const RecommendationReport& report) {
  const Recommendation& found = report.recommendation;
  const bool any = !found.decisions.empty();
  return json_text({{"schema_version", recommendation_schema_version},
                    {"backend", any ? Json(found.winner()) : Json()},
                    {"answer", answer_of(found)},
                    {"run", report.run},
                    {"machine", report.machine},
                    {"method", report.method},
                    {"decisions", array_of(found.decisions, decision_json)},
                    {"undecided", array_of(found.undecided,
                                           [](const Cell* cell) { return cell->scenario_id(); })},
                    {"best_by_mean", any ? score_json(found.best_by_mean()) : Json()},
                    {"best_by_worst", any ? score_json(found.best_by_worst()) : Json()},
                    {"crossovers", array_of(found.crossovers, crossover_json)},
                    {"left_out", array_of(found.omissions, omission_json)},
                    {"policy", policy_json(report)},
                    {"notes", report.notes}});
}

}  // namespace uniqbench

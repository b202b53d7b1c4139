// The data of a run's HTML page. page/run.js draws it.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "model/json.hpp"
#include "report/labels.hpp"
#include "report/page/assets.hpp"
#include "report/page_frame.hpp"
#include "report/pages.hpp"
#include "store/shards.hpp"

namespace uniqbench {
namespace {

/// The axes that the page filters by. Together with the size and the distinct count, they identify
/// a scenario.
Json axes_of(const Cell& cell) {
  const WorkloadRecord& keys = cell.workload;
  std::string kind = keys.distribution.empty() ? keys.id.substr(keys.id.find('=') + 1)
                                               : fmt::format("{}, {}, {}", keys.distribution,
                                                             keys.key_range, keys.layout);
  if (keys.columns > 0) kind += fmt::format(", rows of {}", keys.columns);
  if (keys.segments > 0) kind += ", " + counted(keys.segments, "segment");
  if (keys.mean_size > 0) kind += ", changing lengths";
  const uniq::Options& options = cell.settings.options;
  const std::string others = unusual_axes_of(cell.settings);
  return {{"dtype", name_of(keys.dtype)},
          {"keys", kind},
          {"order", name_of(options.order)},
          {"outputs", outputs_text(options)},
          {"threads", options.threads == 0 ? "all" : std::to_string(options.threads)},
          {"other", others.empty() ? "defaults" : others}};
}

Json page_cell(const Cell& cell, const Ranking& ranking) {
  const Outcome& outcome = cell.outcome;
  Json json = {{"backend", cell.backend}, {"status", name_of(outcome.status)}};
  const RankedCell* entry = ranking.find(cell.backend);
  if (entry == nullptr) {
    json["note"] = name_of(outcome.status) + ": " + outcome.reason;
    return json;
  }
  json.update({{"ns", entry->median_ns},
               {"low", entry->lower_quartile_ns},
               {"high", entry->upper_quartile_ns},
               {"bytes", or_null(outcome.memory.headline())},
               {"note", outcome.route}});
  if (outcome.calls) json["p99"] = outcome.calls->p99_ns;
  return json;
}

Json page_scenario(const Ranking& ranking, const Decision* decision, unsigned cores) {
  const Cell& first = ranking.ranked.empty() ? *ranking.cells.front() : *ranking.ranked[0].cell;
  const WorkloadRecord& keys = first.workload;
  Json best = Json::array();
  if (decision != nullptr) {
    best.push_back(decision->winner->backend);
    for (const Cell* cell : decision->tied) best.push_back(cell->backend);
  }
  const unsigned threads = first.settings.options.threads;
  return {{"label", label_of(keys) + "; " + label_of(first.settings)},
          {"keys", keys.id},
          {"axes", axes_of(first)},
          {"size", keys.size},
          {"keysPerCall", keys.keys_per_call()},
          {"distinct", std::llround(keys.distinct_per_call())},
          {"distinctShare", keys.distinct_share()},
          {"threads", threads > 0 ? threads : cores},
          {"profile", ranking.ranked.empty() ? "" : profile_text(keys)},
          {"floor", or_null(first.floor_ns)},
          {"best", best},
          {"cells",
           array_of(ranking.cells, [&](const Cell* cell) { return page_cell(*cell, ranking); })}};
}

}  // namespace

std::string run_page(const StoredRun& run, const RecommendationReport& report) {
  const Manifest& manifest = run.manifest;
  const Recommendation& found = report.recommendation;
  Page page{"uniqbench: " + manifest.config.name(), answer_of(found)};
  if (!run.unfinished.empty()) page.failures.push_back({run.unfinished});
  for (const Cell& cell : run.cells) {
    if (!is_finding(cell.outcome.status)) continue;
    page.failures.push_back(
        {fmt::format("{}: {} on {}; {}: {}", name_of(cell.outcome.status), cell.backend,
                     label_of(cell.workload), label_of(cell.settings), cell.outcome.reason),
         cell.repeat});
  }
  Page::Texts crossovers(found.crossovers.size());
  std::ranges::transform(found.crossovers, crossovers.begin(), crossover_text);
  Page::Texts omissions(found.omissions.size());
  std::ranges::transform(found.omissions, omissions.begin(), omission_text);
  page.lists = {{"Crossovers", crossovers}, {"Left out", omissions}, {"Notes", report.notes}};
  page.facts = {
      {"Machine", describe_machine(manifest.machine)},
      {"Timed with", method_of(manifest)},
      {"Started", manifest.started},
      {"Build", with_commit("uniqbench " + manifest.build.version, manifest.build.commit)},
      {"Compiler", manifest.build.compiler + " " + manifest.build.flags}};
  if (const std::string shards = describe_shards(manifest); !shards.empty()) {
    page.facts.emplace_back("Shards", shards);
  }
  page.command = manifest.command;

  std::map<std::string, const Decision*> decisions;
  for (const Decision& decision : found.decisions) {
    decisions[decision.winner->scenario_id()] = &decision;
  }
  const auto cores = static_cast<unsigned>(manifest.machine.usable_cores);
  return page.html(assets::run_script,
                   {{"scenarios", array_of(rankings_of(run.cells), [&](const Ranking& ranking) {
                       return page_scenario(ranking,
                                            decisions[ranking.cells.front()->scenario_id()], cores);
                     })}});
}

std::string run_page(const StoredRun& run) {
  const Constraints constraints = run.manifest.constraints.value_or(Constraints{});
  return run_page(run, {recommend(run, rankings_of(run.cells), constraints)});
}

}  // namespace uniqbench

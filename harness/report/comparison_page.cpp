// The data of a comparison's HTML page. page/comparison.js draws it.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/json.hpp"
#include "model/quantile.hpp"
#include "report/comparison_formats.hpp"
#include "report/explanation_formats.hpp"
#include "report/labels.hpp"
#include "report/page/assets.hpp"
#include "report/page_frame.hpp"
#include "report/pages.hpp"

namespace uniqbench {
namespace {

Json median_or_null(const Cell& cell) {
  const std::vector<double>& samples = cell.outcome.samples_ns;
  return samples.empty() ? Json() : Json(median(samples));
}

Json page_row(const ComparedCell& cell, bool strict) {
  const Cell& now = cell.candidate;
  const bool timed = cell.time.has_value();
  const bool bounded = timed && cell.time->is_bounded();
  const Interval time = timed ? cell.time->interval : Interval{};
  return {{"id", now.id()},
          {"backend", now.backend},
          {"workload", label_of(now.workload) + "; " + label_of(now.settings)},
          {"dtype", name_of(now.workload.dtype)},
          {"order", name_of(now.settings.options.order)},
          {"verdict", name_of(cell.overall())},
          {"moved", cell.verdict == Verdict::slower || cell.verdict == Verdict::faster},
          {"fails", cell.fails(strict)},
          {"ratio", null_unless(timed, std::exp(time.estimate))},
          {"low", null_unless(bounded, std::exp(time.low))},
          {"high", null_unless(bounded, std::exp(time.high))},
          {"before", median_or_null(cell.baseline)},
          {"after", median_or_null(now)},
          {"bytes", cell.memory ? Json(cell.memory->interval.estimate) : Json()},
          {"reason", cell.reason},
          {"why", cell.explanation ? explanation_page_data(cell) : Json()}};
}

}  // namespace

std::string comparison_page(const Comparison& comparison) {
  Page page{"uniqbench: " + comparison.name,
            {summary_of(comparison),
             fmt::format("{} against {}.", comparison.candidate, comparison.baseline),
             thresholds_text(comparison)}};
  std::vector<ComparedCell> cells = comparison.cells;
  std::ranges::stable_sort(cells, {}, &ComparedCell::overall);
  for (const std::string& problem : comparison.problems) page.failures.push_back({problem});
  for (const ComparedCell& cell : cells) {
    if (!cell.fails(comparison.strict)) continue;
    page.failures.push_back(
        {fmt::format("{}: {}: {}", name_of(cell.overall()), cell.candidate.id(), details_of(cell)),
         cell.candidate.repeat});
  }
  Page::Texts differences(comparison.differences.size());
  std::ranges::transform(comparison.differences, differences.begin(), &Difference::text);
  page.lists = {{"Differences of setup", differences}, {"Notes", comparison.notes}};
  page.facts = {{"Baseline", comparison.baseline},
                {"Candidate", comparison.candidate},
                {"Machine", comparison.machine}};
  page.command = comparison.command;
  return page.html(assets::comparison_script,
                   {{"threshold", comparison.thresholds.time},
                    {"cells", array_of(cells, [&](const ComparedCell& cell) {
                       return page_row(cell, comparison.strict);
                     })}});
}

}  // namespace uniqbench

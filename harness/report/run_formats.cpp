#include "report/run_formats.hpp"

#include <fmt/format.h>

#include "analysis/ranking.hpp"
#include "model/json.hpp"
#include "model/quantile.hpp"
#include "report/csv.hpp"
#include "report/escapes.hpp"
#include "report/labels.hpp"

namespace uniqbench {
namespace {

std::string ranking_rows(const Ranking& ranking) {
  const Cell& first = *ranking.cells.front();
  std::string label = markdown_text(label_of(first.workload) + "; " + label_of(first.settings));
  std::string rows;
  for (const RankedCell& entry : ranking.ranked) {
    const std::string name = markdown_text(entry.cell->backend);
    rows += fmt::format("| {} | {} | {} | {} | ±{:.0f}% | {} |\n", std::exchange(label, ""),
                        entry.wins ? "**" + name + "**" : name, time_text(entry.median_ns),
                        figure(entry.median_ns / first.workload.keys_per_call()),
                        100 * entry.spread(), label_of(entry.cell->outcome.memory));
  }
  return rows;
}

}  // namespace

std::string run_markdown(const StoredRun& run) {
  std::string text =
      fmt::format("### uniqbench, {}\n\nOn {}, with {}.\n",
                  markdown_text(with_commit(run.manifest.config.name(), run.manifest.commit())),
                  markdown_text(describe_machine(run.manifest.machine)),
                  markdown_text(method_of(run.manifest)));
  if (!run.unfinished.empty()) {
    text += fmt::format("\nProblem: {}.\n", markdown_text(run.unfinished));
  }
  for (const Cell& cell : run.cells) {
    if (!is_finding(cell.outcome.status)) continue;
    text += fmt::format("\n**{}**: {}: {}\n", name_of(cell.outcome.status),
                        markdown_text(cell.id()), markdown_text(cell.outcome.reason));
  }
  text +=
      "\n| Workload | Backend | Time | ns/key | Spread | Memory |\n"
      "|---|---|--:|--:|--:|--:|\n";
  for (const Ranking& ranking : rankings_of(run.cells)) text += ranking_rows(ranking);
  return text + "\nThe winners are in bold. Skipped cells are left out.\n";
}

std::string run_csv(const std::vector<Cell>& cells) {
  Csv csv({"id",
           "backend",
           "status",
           "median_ns",
           "call_median_ns",
           "call_p99_ns",
           "floor_ns",
           "peak_bytes",
           "device_peak_bytes",
           "workload/dtype",
           "workload/size",
           "workload/distinct",
           "workload/columns",
           "workload/distribution",
           "workload/key_range",
           "workload/layout",
           "workload/input",
           "workload/stream",
           "request/order",
           "request/nan",
           "request/outputs",
           "request/index_type",
           "request/threads",
           "request/allocation",
           "request/residency",
           "route",
           "reason",
           "workload/segments",
           "request/fixed_size",
           "request/fill_value",
           "request/pad_with_first"});
  for (const Cell& cell : cells) csv.add(to_json(cell));
  return csv.text();
}

std::string google_benchmark_json(const std::vector<Cell>& cells, const std::string& source) {
  Json benchmarks = Json::array();
  std::size_t family = 0;
  for (const Cell& cell : cells) {
    if (cell.outcome.status != Status::ok) continue;
    const std::vector<double>& samples = cell.outcome.samples_ns;
    const auto entry = [&](const std::string& suffix, const char* type, double ns) {
      return Json{{"name", cell.id() + suffix},
                  {"family_index", family},
                  {"per_family_instance_index", 0},
                  {"run_name", cell.id()},
                  {"run_type", type},
                  {"repetitions", samples.size()},
                  {"threads", 1},
                  {"iterations", 1},
                  {"real_time", ns},
                  {"cpu_time", ns},
                  {"time_unit", "ns"},
                  {"items_per_second", cell.workload.keys_per_call() * 1e9 / ns}};
    };
    for (std::size_t round = 0; round < samples.size(); ++round) {
      benchmarks.emplace_back(entry("", "iteration", samples[round]))["repetition_index"] = round;
    }
    benchmarks.emplace_back(entry("_median", "aggregate", median(samples)))
        .update({{"aggregate_name", "median"}, {"aggregate_unit", "time"}});
    ++family;
  }
  return json_text({{"context", {{"executable", source}}}, {"benchmarks", benchmarks}});
}

}  // namespace uniqbench

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/unpaired.hpp"
#include "cli/comparison_output.hpp"
#include "engine/plan_checks.hpp"

namespace uniqbench {
namespace {

struct CompareFlags {
  std::string base;
  std::string later;
  UnpairedOptions options;
  std::vector<std::string> backend_patterns;
  ComparisonFlags comparison;

  Flags declare() {
    return concatenate({{Flag{"BASE_DIR", "DIR", "The earlier run", into(base)}.required(),
                         Flag{"NEW_DIR", "DIR", "The later run", into(later)}.required(),
                         Flag{"--margin", "SHARE",
                              "What each range allows for beyond the noise that the floors show",
                              into(options.margin, parse_share)}
                             .defaulting_to(fmt::format("{}", options.margin)),
                         {"--across-machines", "", "Give verdicts though the machines differ",
                          into(options.across_machines)},
                         {"--allow-missing", "", "Only list the cells that the later run lacks",
                          into(options.allow_missing)},
                         backend_patterns_flag(backend_patterns)},
                        comparison.declare(unpaired_thresholds)});
  }
};

int compare(const CompareFlags& flags, const Invocation& invocation) {
  std::array runs{read_run(flags.base), read_run(flags.later)};
  std::set<std::string> backends;
  for (const StoredRun& run : runs) {
    for (const Cell& cell : run.cells) backends.insert(cell.backend);
  }
  const auto chosen = select_backends(flags.backend_patterns, {backends.begin(), backends.end()});
  for (StoredRun& run : runs) {
    std::erase_if(run.cells,
                  [&](const Cell& cell) { return std::ranges::count(chosen, cell.backend) == 0; });
  }
  const ComparisonOutput output(flags.comparison);
  Comparison comparison = flags.comparison.empty_comparison(invocation);
  compare_runs(runs[0], runs[1], flags.options, comparison);
  return output.deliver(comparison);
}

}  // namespace

Command compare_command() {
  return make_command("compare", "Compare two stored runs, allowing for the noise between them",
                      "The exit code is 1 if a cell got slower or larger, failed or disappeared.\n"
                      "It finds only large changes. To gate a merge, use ab.",
                      compare);
}

}  // namespace uniqbench

// A comparison for programs: as JSON, CSV and JUnit XML.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/json.hpp"
#include "report/comparison_formats.hpp"
#include "report/csv.hpp"
#include "report/escapes.hpp"
#include "report/explanation_formats.hpp"

namespace uniqbench {
namespace {

constexpr int comparison_schema_version = 1;

Json rows_of(const Comparison& comparison) {
  Json rows = Json::array();
  for (const ComparedCell& cell : comparison.cells) {
    const bool timed = cell.time.has_value();
    const bool bounded = timed && cell.time->is_bounded();
    const Interval time = timed ? cell.time->interval : Interval{};
    const bool weighed = cell.memory.has_value();
    const bool memory_bounded = weighed && cell.memory->is_bounded();
    const Interval memory = weighed ? cell.memory->interval : Interval{};
    rows.push_back({{"id", cell.candidate.id()},
                    {"backend", cell.candidate.backend},
                    {"verdict", name_of(cell.verdict)},
                    {"reason", cell.reason},
                    {"fails", cell.fails(comparison.strict)},
                    {"ratio", null_unless(timed, std::exp(time.estimate))},
                    {"ratio_low", null_unless(bounded, std::exp(time.low))},
                    {"ratio_high", null_unless(bounded, std::exp(time.high))},
                    {"rounds", cell.candidate.outcome.samples_ns.size()},
                    {"memory_verdict", weighed ? Json(name_of(*cell.memory_verdict())) : Json()},
                    {"memory_change_bytes", null_unless(weighed, memory.estimate)},
                    {"memory_change_low", null_unless(memory_bounded, memory.low)},
                    {"memory_change_high", null_unless(memory_bounded, memory.high)},
                    {"baseline", to_json(cell.baseline)},
                    {"candidate", to_json(cell.candidate)}});
    if (cell.explanation) rows.back()["explanation"] = explanation_json(*cell.explanation);
  }
  return rows;
}

std::string test_case(const std::string& group, const std::string& name, const std::string& body) {
  return fmt::format("    <testcase classname=\"{}\" name=\"{}\">{}</testcase>\n", xml_text(group),
                     xml_text(name), body);
}

}  // namespace

std::string comparison_json(const Comparison& comparison) {
  Json counts = Json::object();
  for (const Verdict verdict : all_values<Verdict>()) {
    counts[name_of(verdict)] = comparison.count(verdict);
  }
  const Thresholds& limits = comparison.thresholds;
  return json_text({{"schema_version", comparison_schema_version},
                    {"name", comparison.name},
                    {"paired", comparison.paired},
                    {"baseline", comparison.baseline},
                    {"candidate", comparison.candidate},
                    {"machine", comparison.machine},
                    {"threshold", limits.time},
                    {"memory_threshold", limits.memory},
                    {"memory_threshold_bytes", limits.memory_bytes},
                    {"strict", comparison.strict},
                    {"passed", comparison.exit_code() == exit_ok},
                    {"counts", counts},
                    {"problems", comparison.problems},
                    {"notes", comparison.notes},
                    {"differences", to_json(comparison.differences)},
                    {"cells", rows_of(comparison)}});
}

bool has_unproved_slowdown(const std::string& json) {
  const Json comparison = parse_json(json);
  const double limit = 1 + comparison.at("threshold").get<double>();
  return std::ranges::any_of(comparison.at("cells"), [&](const Json& cell) {
    return cell.at("verdict") == name_of(Verdict::inconclusive) && cell.at("ratio") > limit;
  });
}

std::string comparison_csv(const Comparison& comparison) {
  Csv csv({"id", "backend", "verdict", "fails", "ratio", "ratio_low", "ratio_high", "rounds",
           "baseline/median_ns", "candidate/median_ns", "memory_verdict", "memory_change_bytes",
           "baseline/peak_bytes", "candidate/peak_bytes", "reason"});
  for (const Json& row : rows_of(comparison)) csv.add(row);
  return csv.text();
}

std::string comparison_junit(const Comparison& comparison) {
  std::string cases;
  std::size_t failures = 0;
  std::size_t skipped = 0;
  for (const ComparedCell& cell : comparison.cells) {
    const Verdict verdict = cell.overall();
    const std::string message = xml_text(name_of(verdict) + ": " + details_of(cell));
    std::string body = fmt::format("<system-out>{}</system-out>", message);
    if (cell.fails(comparison.strict)) {
      ++failures;
      body = fmt::format(R"(<failure type="{}" message="{}">{}</failure>)", name_of(verdict),
                         message, xml_text(cell.candidate.repeat));
    } else if (verdict == Verdict::inconclusive || !cell.time) {
      ++skipped;
      body = fmt::format(R"(<skipped message="{}"/>)", message);
    }
    cases += test_case(cell.candidate.backend, cell.candidate.id(), body);
  }
  for (const std::string& problem : comparison.problems) {
    cases +=
        test_case("uniqbench", problem, fmt::format(R"(<error message="{}"/>)", xml_text(problem)));
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n"
      "{}  </testsuite>\n</testsuites>\n",
      xml_text(comparison.name), comparison.cells.size() + comparison.problems.size(), failures,
      comparison.problems.size(), skipped, cases);
}

}  // namespace uniqbench

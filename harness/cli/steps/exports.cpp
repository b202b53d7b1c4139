#include "cli/steps/exports.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/drafts.hpp"
#include "common/files.hpp"
#include "report/comparison_formats.hpp"
#include "report/pages.hpp"
#include "report/run_formats.hpp"
#include "store/layout.hpp"

namespace uniqbench {
namespace {

enum class ComparisonFormat : std::uint8_t { text, json, markdown, csv, junit, html };

}  // namespace

template <>
inline constexpr std::array names<ComparisonFormat>{"text", "json",  "markdown",
                                                    "csv",  "junit", "html"};

namespace {

std::string render(const Comparison& comparison, ComparisonFormat format) {
  switch (format) {
    case ComparisonFormat::json: return comparison_json(comparison);
    case ComparisonFormat::markdown: return comparison_markdown(comparison);
    case ComparisonFormat::csv: return comparison_csv(comparison);
    case ComparisonFormat::junit: return comparison_junit(comparison);
    case ComparisonFormat::html: return comparison_page(comparison);
    case ComparisonFormat::text: break;
  }
  return comparison_text(comparison, Palette::of(stdout));
}

void prepare_folder(const fs::path& folder) {
  static const Descriptor claim = claim_folder(folder);  // Until the program ends.
  require_no_result(folder);
}

void store(const Comparison& comparison, const fs::path& folder) {
  std::vector<Draft> drafts;
  const auto write = [&](const char* name, const std::string& text) {
    drafts.emplace_back(folder / name, Parts{bytes_of(text)});
  };
  const auto side = [&](Cell ComparedCell::* which) {
    std::vector<Cell> cells(comparison.cells.size());
    std::ranges::transform(comparison.cells, cells.begin(), which);
    return cells;
  };
  write(page_file, comparison_page(comparison));
  write("comparison.md", comparison_markdown(comparison));
  write("comparison.csv", comparison_csv(comparison));
  write("junit.xml", comparison_junit(comparison));
  write("baseline.gbench.json",
        google_benchmark_json(side(&ComparedCell::baseline), comparison.baseline));
  write("candidate.gbench.json",
        google_benchmark_json(side(&ComparedCell::candidate), comparison.candidate));
  write(comparison_file, comparison_json(comparison));  // Last, so that it marks a whole result.
  for (Draft& draft : drafts) draft.publish();
}

}  // namespace

std::vector<Parameter> with_comparison_parameters(std::vector<Parameter> own,
                                                  const Thresholds& defaults) {
  own.insert(own.end(),
             {backend_patterns(),
              {"--threshold", "SHARE", "The least change of time that counts",
               fmt::format("{}", defaults.time)},
              {"--memory-threshold", "SHARE", "The least change of peak memory that counts",
               fmt::format("{}", defaults.memory)},
              {"--memory-threshold-bytes", "SIZE", "A change of memory must pass this too",
               bytes_text(defaults.memory_bytes)},
              {"--strict", "", "Fail on an inconclusive cell too"},
              {"--out", "DIR", "Store the result there, in every format"}});
  return with_format_parameters<ComparisonFormat>(std::move(own));
}

Comparison begin_comparison(const Arguments& arguments) {
  const auto bytes = arguments.parsed("--memory-threshold-bytes", [](const std::string& text) {
    if (const auto size = parse_bytes(text)) return *size;
    if (const auto size = parse_bytes(text + "B")) return *size;
    throw InputError(fmt::format("'{}' is not allowed; expected a size such as 1MiB", text));
  });
  Comparison comparison{
      .command = arguments.typed_command(),
      .thresholds = {arguments.share("--threshold"), arguments.share("--memory-threshold"), bytes},
      .strict = arguments.has("--strict")};
  arguments.format<ComparisonFormat>();
  if (arguments.has("--out")) prepare_folder(arguments.text("--out"));
  return comparison;
}

int deliver(const Comparison& comparison, const Arguments& arguments) {
  // Printed first, so that a full disk does not cost the result.
  fmt::print("{}", render(comparison, arguments.format<ComparisonFormat>()));
  flush_output();
  for (const std::string& problem : comparison.problems) complain(problem);
  if (arguments.has("--out")) store(comparison, arguments.text("--out"));
  return comparison.exit_code();
}

}  // namespace uniqbench

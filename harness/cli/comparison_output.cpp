#include "cli/comparison_output.hpp"

#include <fmt/format.h>

#include "cli/messages.hpp"
#include "report/comparison_formats.hpp"
#include "report/pages.hpp"

namespace uniqbench {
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

std::uint64_t parse_size(const std::string& text) {
  if (const auto size = parse_bytes(text)) return *size;
  if (const auto size = parse_bytes(text + "B")) return *size;
  throw InputError(fmt::format("'{}' is not allowed; expected a size such as 1MiB", text));
}

}  // namespace

Flags ComparisonFlags::declare(const Thresholds& defaults) {
  return concatenate(
      {{Flag{"--threshold", "SHARE", "The least change of time that counts",
             into(thresholds.time, parse_share)}
            .defaulting_to(fmt::format("{}", defaults.time)),
        Flag{"--memory-threshold", "SHARE", "The least change of peak memory that counts",
             into(thresholds.memory, parse_share)}
            .defaulting_to(fmt::format("{}", defaults.memory)),
        Flag{"--memory-threshold-bytes", "SIZE", "A change of memory must pass this too",
             into(thresholds.memory_bytes, parse_size)}
            .defaulting_to(bytes_text(defaults.memory_bytes)),
        {"--strict", "", "Fail on an inconclusive cell too", into(strict)},
        {"--out", "DIR", "Store the result there, in every format", into(out)},
        force_flag(force)},
       output.declare()});
}

Comparison ComparisonFlags::empty_comparison(const Invocation& invocation) const {
  return {.command = invocation.typed_command(), .thresholds = thresholds, .strict = strict};
}

ComparisonOutput::ComparisonOutput(const ComparisonFlags& flags) : format_(flags.output.format()) {
  if (flags.out) folder_.emplace(*flags.out, flags.force);
}

int ComparisonOutput::deliver(const Comparison& comparison) const {
  // It is printed before it is stored, so that a full disk does not cost the result.
  fmt::print("{}", render(comparison, format_));
  flush_output();
  for (const std::string& problem : comparison.problems) complain(problem);
  if (folder_) folder_->store(comparison);
  return comparison.exit_code();
}

}  // namespace uniqbench

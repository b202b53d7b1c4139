// A comparison for people: as text for a terminal, and as Markdown.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "model/quantile.hpp"
#include "report/comparison_formats.hpp"
#include "report/escapes.hpp"
#include "report/explanation_formats.hpp"
#include "report/labels.hpp"

namespace uniqbench {
namespace {

/// A comment on GitHub holds 65,536 characters.
constexpr std::size_t max_table_bytes = 22'000;
constexpr std::size_t max_explanation_bytes = 12'000;

std::string interval_text(const Change& time) {
  if (!time.is_bounded()) return "no interval";
  return fmt::format("{} to {}", change_text(time.interval.low), change_text(time.interval.high));
}

std::string times_text(const ComparedCell& cell) {
  return fmt::format("{} to {}", time_text(median(cell.baseline.outcome.samples_ns)),
                     time_text(median(cell.candidate.outcome.samples_ns)));
}

std::string memory_text(const ComparedCell& cell) {
  const auto verdict = cell.memory_verdict();
  if (!verdict) return "not measured";
  const std::string after = label_of(cell.candidate.outcome.memory);
  if (verdict == Verdict::same) return "same, " + after;
  return fmt::format("{}, {} to {}", name_of(*verdict), label_of(cell.baseline.outcome.memory),
                     after);
}

auto cells_with(const Comparison& comparison, Verdict verdict) {
  return comparison.cells | std::views::filter([verdict](const ComparedCell& cell) {
           return cell.overall() == verdict;
         });
}

/// The reasons why cells were skipped, each with its number of cells.
std::vector<std::string> skips_of(const Comparison& comparison) {
  std::map<std::string, std::size_t> counts;
  for (const ComparedCell& cell : cells_with(comparison, Verdict::skipped)) ++counts[cell.reason];
  std::vector<std::string> lines;
  lines.reserve(counts.size());
  for (const auto& [reason, count] : counts) {
    lines.push_back(fmt::format("{}: {}", counted(count, "cell"), reason));
  }
  return lines;
}

std::string cell_lines(const ComparedCell& cell, bool strict, const Palette& paint) {
  const std::string id = printable(cell.candidate.id());
  if (cell.overall() == Verdict::same) {
    return fmt::format("  {:>6} ({})  {}\n", change_text(cell.time->interval.estimate),
                       interval_text(*cell.time), id);
  }
  std::string text = fmt::format("  {}\n{}", cell.fails(strict) ? paint(Style::bad, id) : id,
                                 wrap(details_of(cell), 4, 4));
  if (cell.explanation) text += explanation_text(cell);
  if (!cell.candidate.repeat.empty()) {
    text += fmt::format("    repeat: {}\n", printable(cell.candidate.repeat));
  }
  return text;
}

std::string markdown_row(const ComparedCell& cell) {
  const std::string verdict = name_of(cell.overall());
  const std::string start =
      fmt::format("| {} | {} |", cell.fails(false) ? "**" + verdict + "**" : verdict,
                  markdown_text(cell.candidate.id()));
  if (!cell.time) return fmt::format("{} | | | | {} |\n", start, markdown_text(cell.reason));
  return fmt::format("{} {} | {} | {} | {} | {} |\n", start,
                     change_text(cell.time->interval.estimate), interval_text(*cell.time),
                     times_text(cell), memory_text(cell), markdown_text(cell.reason));
}

/// A table of the cells whose verdict is `same`, or else of all the other cells that were not
/// skipped. Empty if there are no such cells.
std::string markdown_table(const Comparison& comparison, bool same) {
  std::string rows;
  std::size_t left_out = 0;
  for (const Verdict verdict : all_values<Verdict>()) {
    if (verdict == Verdict::skipped || (verdict == Verdict::same) != same) continue;
    for (const ComparedCell& cell : cells_with(comparison, verdict)) {
      if (rows.size() < max_table_bytes) {
        rows += markdown_row(cell);
      } else {
        ++left_out;
      }
    }
  }
  if (rows.empty()) return rows;
  if (left_out > 0) rows += fmt::format("\nAnd {}.\n", counted(left_out, "more cell"));
  return "\n| Verdict | Cell | Change | Interval | Median times | Memory | Note |\n"
         "|---|---|--:|---|---|---|---|\n" +
         rows;
}

std::string markdown_explanations(const Comparison& comparison) {
  std::string text;
  for (const ComparedCell& cell : comparison.cells) {
    if (!cell.explanation) continue;
    if (text.size() > max_explanation_bytes) return text + "\nThe page explains the other cells.\n";
    text += explanation_markdown(cell);
  }
  return text;
}

}  // namespace

std::string thresholds_text(const Comparison& comparison) {
  const Thresholds& limits = comparison.thresholds;
  return fmt::format("Thresholds: time {:g}%; memory {:g}% and {}. {}", 100 * limits.time,
                     100 * limits.memory, bytes_text(limits.memory_bytes),
                     comparison.paired
                         ? "Joint confidence: 99%."
                         : "The ranges allow for the noise that the floors show between the runs.");
}

std::string summary_of(const Comparison& comparison) {
  std::vector<std::string> counts;
  for (const Verdict verdict : all_values<Verdict>()) {
    if (const std::size_t count = comparison.count(verdict)) {
      counts.push_back(fmt::format("{} {}", with_commas(count), name_of(verdict)));
    }
  }
  constexpr std::array by_exit_code{"Passed", "Failed", "No verdict"};
  return fmt::format("{}: {}.", by_exit_code.at(comparison.exit_code()),
                     counts.empty() ? "no cells" : fmt::format("{}", fmt::join(counts, ", ")));
}

std::string details_of(const ComparedCell& cell) {
  if (!cell.time) return cell.reason;
  return fmt::format("time {} ({}), medians {}, in {}; memory {}{}{}",
                     change_text(cell.time->interval.estimate), interval_text(*cell.time),
                     times_text(cell), counted(cell.candidate.outcome.samples_ns.size(), "round"),
                     memory_text(cell), cell.reason.empty() ? "" : "; ", cell.reason);
}

std::string comparison_text(const Comparison& comparison, const Palette& paint) {
  std::string text = paint(Style::bold, wrap(comparison.name)) +
                     wrap("baseline:  " + comparison.baseline, 0, 11) +
                     wrap("candidate: " + comparison.candidate, 0, 11) + wrap(comparison.machine) +
                     paint(Style::faint, wrap(thresholds_text(comparison)));
  const auto add_section = [&](const std::string& heading, const std::string& lines) {
    if (!lines.empty()) text += "\n" + paint(Style::bold, wrap(heading)) + lines;
  };
  std::string lines;
  for (const Difference& difference : comparison.differences) {
    lines += wrap(difference.text(), 2, 4);
  }
  add_section("differences", lines);

  // The worst come last, where a terminal leaves them in sight.
  constexpr auto verdicts = all_values<Verdict>();
  for (const Verdict verdict : verdicts | std::views::reverse) {
    lines.clear();
    if (verdict == Verdict::skipped) {
      for (const std::string& skip : skips_of(comparison)) lines += wrap(skip, 2, 4);
    } else {
      for (const ComparedCell& cell : cells_with(comparison, verdict)) {
        lines += cell_lines(cell, comparison.strict, paint);
      }
    }
    add_section(name_of(verdict), lines);
  }
  text += "\n";
  for (const std::string& note : comparison.notes) text += wrap("note: " + note, 0, 2);
  return text + paint(comparison.exit_code() == exit_ok ? Style::good : Style::bad,
                      wrap(summary_of(comparison)));
}

std::string comparison_markdown(const Comparison& comparison) {
  std::string text = fmt::format("### uniqbench, {}\n\n**{}**\n", markdown_text(comparison.name),
                                 summary_of(comparison));
  for (const std::string& problem : comparison.problems) {
    text += fmt::format("\nProblem: {}.\n", markdown_text(problem));
  }
  text += markdown_table(comparison, false) + markdown_explanations(comparison);
  if (const std::string same = markdown_table(comparison, true); !same.empty()) {
    text += fmt::format("\n<details><summary>{} the same</summary>\n{}\n</details>\n",
                        counted(comparison.count(Verdict::same), "cell"), same);
  }
  text += "\n";
  const auto add_item = [&](std::string_view kind, const std::string& words) {
    text += fmt::format("- {}: {}\n", kind, markdown_text(words));
  };
  add_item("Baseline", comparison.baseline);
  add_item("Candidate", comparison.candidate);
  add_item("Machine", comparison.machine);
  for (const Difference& difference : comparison.differences) {
    add_item("Difference", difference.text());
  }
  for (const std::string& note : comparison.notes) add_item("Note", note);
  for (const std::string& skip : skips_of(comparison)) add_item("Skipped", skip);
  return text + "- " + thresholds_text(comparison) + "\n";
}

}  // namespace uniqbench

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "cli/command.hpp"
#include "cli/messages.hpp"
#include "os/staged_file.hpp"
#include "report/pages.hpp"
#include "report/run_formats.hpp"
#include "store/result_files.hpp"

namespace uniqbench {
namespace {

enum class RunFormat : std::uint8_t { html, markdown, csv, gbench };

}  // namespace

template <>
inline constexpr std::array names<RunFormat>{"html", "markdown", "csv", "gbench"};

namespace {

struct ReportFlags {
  std::string run;
  std::optional<RunFormat> format;
  std::optional<std::string> out;
  bool force = false;

  Flags declare() {
    return {Flag{"RUN_DIR", "DIR", "The run", into(run)}.required(),
            enum_flag<RunFormat>("--format", "NAME",
                                 joined(all_names<RunFormat>()) +
                                     " (default: by the end of --out, or else markdown)",
                                 format),
            {"--out", "FILE", "Write there, and not to standard output", into(out)},
            force_flag(force)};
  }
};

std::string render_run(const StoredRun& run, RunFormat format) {
  if (format == RunFormat::html) return run_page(run);
  if (format == RunFormat::markdown) return run_markdown(run);
  if (format == RunFormat::csv) return run_csv(run.cells);
  const auto failed = std::ranges::count_if(
      run.cells, [](const Cell& cell) { return is_finding(cell.outcome.status); });
  if (failed > 0) warn("this format leaves out " + counted(failed, "failed cell"));
  return google_benchmark_json(run.cells, run.folder.string());
}

RunFormat format_of(const ReportFlags& flags) {
  if (flags.format) return *flags.format;
  const fs::path ending = fs::path(flags.out.value_or("")).extension();
  if (ending.empty() || ending == ".md" || ending == ".markdown") return RunFormat::markdown;
  if (ending == ".html") return RunFormat::html;
  if (ending == ".csv") return RunFormat::csv;
  if (ending == ".json") return RunFormat::gbench;
  throw InputError(fmt::format(
      "--out: the ending '{}' is not supported; use .html, .md, .csv or .json, or give --format",
      ending.string()));
}

FileKind file_kind_of(RunFormat format) {
  if (format == RunFormat::html) return FileKind::page;
  if (format == RunFormat::markdown) return FileKind::run_markdown;
  return format == RunFormat::csv ? FileKind::run_csv : FileKind::gbench;
}

int report(const ReportFlags& flags, const Invocation& /*invocation*/) {
  const RunFormat format = format_of(flags);
  const fs::path folder = flags.run;
  std::optional<Destination> out;
  if (flags.out) {
    const fs::path file = *flags.out;
    std::vector<CommandInput> kept = files_of_run(folder);
    // Another result's folder holds files of the same kinds. They belong to that result, and are
    // kept.
    const fs::path beside = link_target(file).parent_path();
    if (const std::string result = result_in(beside);
        !result.empty() && fs::exists(file) && !fs::equivalent(beside, folder)) {
      kept.push_back({file, "a part of " + result});
    }
    out.emplace(file, file_kind_of(format), flags.force, kept);
  }
  const StoredRun run = read_run(folder);
  if (!run.unfinished.empty()) warn(run.unfinished);
  const std::string text = render_run(run, format);
  if (out) {
    write_file(*out, {bytes_of(text)});
  } else {
    fmt::print("{}", text);
  }
  return exit_ok;
}

}  // namespace

Command report_command() {
  return make_command(
      "report", "Export a stored run",
      "gbench is Google Benchmark's JSON, for that project's compare tool and for dashboards.",
      report);
}

}  // namespace uniqbench

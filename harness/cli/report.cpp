#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <iterator>
#include <optional>

#include "cli/command.hpp"
#include "cli/messages.hpp"
#include "os/staged_file.hpp"
#include "report/figure.hpp"
#include "report/pages.hpp"
#include "report/run_formats.hpp"
#include "store/result_files.hpp"

namespace uniqbench {
namespace {

enum class RunFormat : std::uint8_t { html, markdown, csv, gbench, pdf, svg, png, tex };

}  // namespace

template <>
inline constexpr std::array names<RunFormat>{"html", "markdown", "csv", "gbench",
                                             "pdf",  "svg",      "png", "tex"};

namespace {

struct ReportFlags {
  std::string run;
  std::optional<RunFormat> format;
  std::optional<std::string> out;
  bool force = false;
  FigureOptions figure;

  Flags declare() {
    return {Flag{"RUN_DIR", "DIR", "The run", into(run)}.required(),
            enum_flag<RunFormat>("--format", "NAME",
                                 joined(all_names<RunFormat>()) +
                                     " (default: by the end of --out, or else markdown)",
                                 format),
            {"--out", "FILE", "Write there, and not to standard output", into(out)},
            force_flag(force),
            {"--x", "AXIS", "The axis along a figure's x, as in size, threads or backend",
             into(figure.x)},
            {"--facet", "AXES", "The axes that get a panel for each value, as in dtype,order",
             [this](const std::string& text) {
               std::ranges::copy(split(text, ','), std::back_inserter(figure.facets));
             },
             Flag::Use::repeatable},
            {"--where", "AXIS=VALUES",
             "Draw only these cells, as in dtype=int32,int64. May be repeated", into(figure.where),
             Flag::Use::repeatable},
            backend_patterns_flag(figure.backends),
            {"--width", "INCHES", "The figure's width (default: 3.33 for one panel, or else 7)",
             into(figure.width, number_from(2, 40))}};
  }
};

/// Whether the format is a figure, or the table of one.
bool is_figure(RunFormat format) { return format >= RunFormat::pdf; }

std::string render_run(const StoredRun& run, RunFormat format, const FigureOptions& options) {
  if (is_figure(format)) {
    const Figure drawn = run_figure(run.folder, name_of(format), options);
    std::ranges::for_each(drawn.warnings, warn);
    return drawn.bytes;
  }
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
  if (ending == ".pdf") return RunFormat::pdf;
  if (ending == ".svg") return RunFormat::svg;
  if (ending == ".png") return RunFormat::png;
  if (ending == ".tex") return RunFormat::tex;
  throw InputError(
      fmt::format("--out: the ending '{}' is not supported; use .html, .md, .csv, .json, .pdf, "
                  ".svg, .png or .tex, or give --format",
                  ending.string()));
}

FileKind file_kind_of(RunFormat format) {
  switch (format) {
    case RunFormat::html: return FileKind::page;
    case RunFormat::markdown: return FileKind::run_markdown;
    case RunFormat::csv: return FileKind::run_csv;
    case RunFormat::gbench: return FileKind::gbench;
    case RunFormat::pdf: return FileKind::pdf_figure;
    case RunFormat::svg: return FileKind::svg_figure;
    case RunFormat::png: return FileKind::png_figure;
    case RunFormat::tex: break;
  }
  return FileKind::latex_table;
}

int report(const ReportFlags& flags, const Invocation& /*invocation*/) {
  const RunFormat format = format_of(flags);
  if (!is_figure(format) && flags.figure != FigureOptions{}) {
    throw InputError(
        "--x, --facet, --where, --backend and --width are only for pdf, svg, png and tex");
  }
  if ((format == RunFormat::pdf || format == RunFormat::png) && !flags.out &&
      isatty(STDOUT_FILENO) != 0) {
    throw InputError(name_of(format) + " is not text; name a file with --out");
  }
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
  const std::string text = render_run(run, format, flags.figure);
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
      "report", "Export a stored run, or draw it",
      "gbench is Google Benchmark's JSON, for that project's compare tool and for dashboards. "
      "pdf, svg and png are a figure of the time per key, drawn by Matplotlib, and tex is a LaTeX "
      "table of the same numbers. Each swept axis that is not --x gets panels of its own.",
      report);
}

}  // namespace uniqbench

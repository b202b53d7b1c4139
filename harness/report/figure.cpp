#include "report/figure.hpp"

#include <fmt/format.h>

#include "model/json.hpp"
#include "os/data_folders.hpp"
#include "os/programs.hpp"
#include "text/errors.hpp"

namespace uniqbench {

Figure run_figure(const fs::path& run, const std::string& format, const FigureOptions& options) {
  const MemoryFile output("the figure");
  const MemoryFile reply("the figure");
  const Json settings{
      {"format", format},       {"x", or_null(options.x)},      {"facet", options.facets},
      {"where", options.where}, {"backends", options.backends}, {"width", or_null(options.width)}};
  const std::string python = script_python();
  const auto code = run_child({python, "-B", data_folder("peers") / "figure.py", run, output.path,
                               reply.path, json_line(settings)});
  const std::string text = read_file(reply.path);
  if (code == exit_bad_input && !text.empty()) throw InputError(text);
  if (code == exit_environment) {
    throw EnvironmentError(
        fmt::format("figures are drawn by Matplotlib, which does not run in '{}' ({}); install it "
                    "with `pip install matplotlib`, or set {} to a Python that has it",
                    python, text, python_variable));
  }
  if (code != exit_ok || text.empty()) {
    throw EnvironmentError(
        fmt::format("'{}' did not make the {} file; set {} to Python 3.10 or later, with "
                    "Matplotlib for a figure",
                    python, format, python_variable));
  }
  return {read_file(output.path), Json::parse(text).get<std::vector<std::string>>()};
}

}  // namespace uniqbench

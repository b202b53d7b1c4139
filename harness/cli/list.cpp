#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/command.hpp"
#include "common/request.hpp"
#include "report/terminal.hpp"

namespace uniqbench {
namespace {

void print_json(std::span<const uniq::Backend> backends) {
  Json entries = Json::array();
  for (const uniq::Backend& backend : backends) {
    const uniq::Support support = backend.available();
    entries.push_back({{"name", backend.name},
                       {"description", backend.description},
                       {"device", name_of(backend.device)},
                       {"available", static_cast<bool>(support)},
                       {"reason", support.reason}});
  }
  fmt::print("{}\n", entries.dump(2));
}

void print_text(std::span<const uniq::Backend> backends) {
  const Palette paint = Palette::of(stdout);
  std::size_t width = 0;
  for (const uniq::Backend& backend : backends) width = std::max(width, backend.name.size());
  const std::size_t indent = width + 7;
  for (const uniq::Backend& backend : backends) {
    fmt::print("{}", wrap(fmt::format("{:<{}} {:<4}  {}", backend.name, width,
                                      name_of(backend.device), backend.description),
                          0, indent));
    if (const uniq::Support support = backend.available(); !support) {
      fmt::print("{}", paint(Style::faint, wrap("unavailable: " + support.reason, indent, indent)));
    }
  }
}

int list(const Arguments& arguments) {
  (arguments.has("--json") ? print_json : print_text)(arguments.backends);
  return exit_ok;
}

}  // namespace

Command list_command() {
  return {"list",
          "List the backends, and whether each can run here",
          "",
          {{"--json", "", "Print an array of {name, description, device, available, reason}"}},
          list};
}

}  // namespace uniqbench

#include <fmt/format.h>

#include <algorithm>

#include "cli/command.hpp"
#include "cli/user_backend_flags.hpp"
#include "engine/capabilities.hpp"
#include "report/backend_list.hpp"
#include "report/terminal.hpp"

namespace uniqbench {
namespace {

using Entry = Capabilities::Entry;

void print_json(const Capabilities& capabilities) {
  std::vector<BackendDescription> backends;
  backends.reserve(capabilities.backends.size());
  for (const Entry& entry : capabilities.backends) {
    backends.push_back({entry.name, entry.description, entry.device, entry.unavailable,
                        entry.version, entry.origin});
  }
  fmt::print("{}", backend_list_json(backends));
}

void print_text(const Capabilities& capabilities) {
  const Palette paint = Palette::of(stdout);
  std::size_t width = 0;
  for (const Entry& entry : capabilities.backends) width = std::max(width, entry.name.size());
  const std::size_t indent = width + 7;
  for (const Entry& entry : capabilities.backends) {
    fmt::print("{}", wrap(fmt::format("{:<{}} {:<4}  {}", entry.name, width, name_of(entry.device),
                                      entry.description),
                          0, indent));
    if (!entry.unavailable.empty()) {
      fmt::print("{}",
                 paint(Style::faint, wrap("unavailable: " + entry.unavailable, indent, indent)));
    }
  }
  if (capabilities.gpu.available) {
    fmt::print("\nGPU: {}\nDriver: {}\n", capabilities.gpu.name, capabilities.gpu.driver);
  }
}

struct ListFlags {
  bool json = false;
  UserBackends user_backends;

  Flags declare() {
    return concatenate(
        {{Flag{"--json", "",
               "Print an array of {name, description, device, origin, available, reason}",
               into(json)}},
         user_backend_flags(user_backends)});
  }
};

int list(const ListFlags& flags, const Invocation& /*invocation*/) {
  (flags.json ? print_json : print_text)(ask_capabilities(flags.user_backends));
  return exit_ok;
}

}  // namespace

Command list_command() {
  return make_command("list", "List the backends, and whether each can run here", "", list);
}

}  // namespace uniqbench

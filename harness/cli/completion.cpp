#include "cli/completion.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "config/shipped.hpp"
#include "engine/capabilities.hpp"
#include "os/data_folders.hpp"
#include "os/files.hpp"

namespace uniqbench {
namespace {

enum class Shell : std::uint8_t { bash, zsh, fish };

}  // namespace

template <>
inline constexpr std::array names<Shell>{"bash", "zsh", "fish"};

namespace {

constexpr std::string_view files_mark = "/";

std::vector<std::string> values_for(const Flag& flag, const Invocation& invocation) {
  std::vector<std::string> values = flag.name == "CONFIG" ? shipped_configs() : flag.choices;
  if (flag.name == "--backend" || flag.name == "--framework") {
    // The --backend of `unique`, which takes one name, calls it in this process and so takes no
    // peer in Python.
    if (flag.name == "--framework" || flag.use == Flag::Use::repeatable) {
      values = peer_names();
    }
    for (const uniq::Backend& backend : invocation.backends) values.emplace_back(backend.name);
  }
  for (const std::string_view path : {"DIR", "EXE", "FILE", "LIB", "PATH", "PROGRAM"}) {
    if (flag.value_name.starts_with(path)) values.emplace_back(files_mark);
  }
  return values;
}

std::vector<std::string> candidates_in(const Command& command, const Invocation& invocation) {
  const std::vector<std::string>& words = invocation.words;
  const auto flag = std::ranges::find(command.flags, words[words.size() - 2], &Flag::name);
  if (flag != command.flags.end() && !flag->is_positional() && !flag->value_name.empty()) {
    return values_for(*flag, invocation);
  }
  // A command has one positional argument, or several of one kind.
  const auto positional = std::ranges::find_if(command.flags, &Flag::is_positional);
  if (!words.back().starts_with('-') && positional != command.flags.end()) {
    return values_for(*positional, invocation);
  }
  std::vector<std::string> flags{"--help"};
  for (const Flag& other : command.flags) {
    if (!other.is_positional()) flags.push_back(other.name);
  }
  return flags;
}

struct CompletionFlags {
  Shell shell{};

  Flags declare() {
    return {enum_flag<Shell>("SHELL", "NAME", joined(all_names<Shell>()), shell).required()};
  }
};

int print_script(const CompletionFlags& flags, const Invocation& /*invocation*/) {
  fmt::print("{}", read_file(data_folder("completions") / ("uniqbench." + name_of(flags.shell))));
  return exit_ok;
}

}  // namespace

void print_completions(std::span<const Command> commands, const Invocation& invocation) {
  const std::vector<std::string>& words = invocation.words;
  if (words.empty()) return;
  std::vector<std::string> candidates;
  if (words.size() == 1 && words[0].starts_with('-')) candidates = {"--help", "--version"};
  for (const Command& command : commands) {
    if (words.size() == 1) {
      candidates.push_back(command.name);
    } else if (command.name == words[0]) {
      candidates = candidates_in(command, invocation);
    }
  }
  for (const std::string& candidate : candidates) {
    if (candidate == files_mark || candidate.starts_with(words.back())) {
      fmt::print("{}\n", candidate);
    }
  }
}

Command completion_command() {
  return make_command(
      "completion", "Print the script that completes these commands in a shell",
      "In ~/.bashrc, or in ~/.zshrc after compinit: eval \"$(uniqbench completion SHELL)\"\n"
      "In fish: uniqbench completion fish | source",
      print_script);
}

}  // namespace uniqbench

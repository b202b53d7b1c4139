#include "cli/completion.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/data_folders.hpp"
#include "common/files.hpp"
#include "config/shipped.hpp"
#include "measure/abilities.hpp"

namespace uniqbench {
namespace {

enum class Shell : std::uint8_t { bash, zsh, fish };

}  // namespace

template <>
inline constexpr std::array names<Shell>{"bash", "zsh", "fish"};

namespace {

constexpr std::string_view files_mark = "/";

bool is_flag(const Parameter& parameter) { return parameter.name.starts_with("--"); }

std::vector<std::string> values_for(const Parameter& parameter, const Arguments& arguments) {
  std::vector<std::string> values =
      parameter.name == "CONFIG" ? shipped_configs() : parameter.choices;
  if (parameter.name == "--backend" || parameter.name == "--framework") {
    // A --backend that takes one name calls it in this process, which has no Python.
    if (parameter.name == "--framework" || parameter.use == Parameter::Use::repeatable) {
      values = peer_names();
    }
    for (const uniq::Backend& backend : arguments.backends) values.emplace_back(backend.name);
  }
  for (const std::string_view path : {"DIR", "EXE", "FILE", "LIB", "PATH", "PROGRAM"}) {
    if (parameter.value_name.starts_with(path)) values.emplace_back(files_mark);
  }
  return values;
}

std::vector<std::string> candidates_in(const Command& command, const Arguments& arguments) {
  const std::vector<std::string>& words = arguments.words;
  const auto flag =
      std::ranges::find(command.parameters, words[words.size() - 2], &Parameter::name);
  if (flag != command.parameters.end() && is_flag(*flag) && !flag->value_name.empty()) {
    return values_for(*flag, arguments);
  }
  // A command has one positional argument, or several of one kind.
  const auto positional = std::ranges::find_if_not(command.parameters, is_flag);
  if (!words.back().starts_with('-') && positional != command.parameters.end()) {
    return values_for(*positional, arguments);
  }
  std::vector<std::string> flags{"--help"};
  for (const Parameter& parameter : command.parameters) {
    if (is_flag(parameter)) flags.push_back(parameter.name);
  }
  return flags;
}

int print_script(const Arguments& arguments) {
  const std::string shell = name_of(arguments.named<Shell>("SHELL"));
  fmt::print("{}", read_file(data_folder("completions") / ("uniqbench." + shell)));
  return exit_ok;
}

}  // namespace

void print_completions(std::span<const Command> commands, const Arguments& arguments) {
  const std::vector<std::string>& words = arguments.words;
  if (words.empty()) return;
  std::vector<std::string> candidates;
  if (words.size() == 1 && words[0].starts_with('-')) candidates = {"--help", "--version"};
  for (const Command& command : commands) {
    if (words.size() == 1) {
      candidates.push_back(command.name);
    } else if (command.name == words[0]) {
      candidates = candidates_in(command, arguments);
    }
  }
  for (const std::string& candidate : candidates) {
    if (candidate == files_mark || candidate.starts_with(words.back())) {
      fmt::print("{}\n", candidate);
    }
  }
}

Command completion_command() {
  return {"completion",
          "Print the script that completes these commands in a shell",
          "In ~/.bashrc, or in ~/.zshrc after compinit: eval \"$(uniqbench completion SHELL)\"\n"
          "In fish: uniqbench completion fish | source",
          {choice_of<Shell>(
              {"SHELL", "NAME", joined(all_names<Shell>()), "", Parameter::Use::required})},
          print_script};
}

}  // namespace uniqbench

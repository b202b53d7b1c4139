#include "cli/command.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "os/data_folders.hpp"

namespace uniqbench {

std::string Invocation::restart_command() const {
  const std::string python = default_python();
  if (python.empty()) return shell_word(program);
  return fmt::format("{}={} {}", python_variable, shell_word(python), shell_word(program));
}

std::string Invocation::typed_command(const std::vector<std::string>& left_out) const {
  std::string command = restart_command();
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string flag = words[i].substr(0, words[i].find('='));
    if (flag == "--out" || flag == "--policy-out" || std::ranges::count(left_out, flag) > 0) {
      i += flag == words[i] ? 1 : 0;  // Without an `=`, the next word is the flag's value.
    } else if (flag != "--resume" && flag != "--force") {
      command += " " + shell_word(words[i]);
    }
  }
  return command;
}

std::string flag_words(const std::string& flag, const std::vector<std::string>& values) {
  std::string text;
  for (const std::string& value : values) text += flag_word(flag, value);
  return text;
}

std::string flag_word(const std::string& flag, const std::optional<std::string>& value) {
  return value ? fmt::format(" {} {}", flag, shell_word(*value)) : "";
}

}  // namespace uniqbench

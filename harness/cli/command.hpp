// A subcommand of the program. Each has a struct that its flags are parsed into, and a function
// that calls the harness with those values and prints the result.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cli/flag.hpp"
#include "uniq/backend.hpp"

namespace uniqbench {

/// How the program was started. It is used to print commands that repeat the work.
struct Invocation {
  std::string program;
  std::vector<std::string> words;  ///< All that followed the program's name.
  std::span<const uniq::Backend> backends;

  /// The words before the subcommand that start this program again, with the same Python peers.
  std::string restart_command() const;

  /// The whole command, without the flags that say where results go and those of `left_out`.
  std::string typed_command(const std::vector<std::string>& left_out = {}) const;
};

/// " --flag value" for each value, quoted for a shell.
std::string flag_words(const std::string& flag, const std::vector<std::string>& values);
std::string flag_word(const std::string& flag, const std::optional<std::string>& value);

struct Command {
  std::string name;
  std::string summary;
  std::string footer;
  Flags flags;
  /// Runs it with the values that its flags have stored, and returns the exit code.
  std::function<int(const Invocation&)> run;
};

/// `Values::declare()` gives the command's flags, which store into that object.
template <class Values>
Command make_command(std::string name, std::string summary, std::string footer,
                     int (*run)(const Values&, const Invocation&)) {
  const auto values = std::make_shared<Values>();
  return {std::move(name), std::move(summary), std::move(footer), values->declare(),
          [values, run](const Invocation& invocation) { return run(*values, invocation); }};
}

Command list_command();
Command run_command();
Command ab_command();
Command regress_command();
Command compare_command();
Command history_command();
Command recommend_command();
Command report_command();
Command verify_command();
Command unique_command();
Command generate_command();
Command merge_command();
Command completion_command();

}  // namespace uniqbench

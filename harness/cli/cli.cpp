#include "cli/cli.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>

#include "cli/command.hpp"
#include "cli/completion.hpp"
#include "cli/messages.hpp"
#include "os/files.hpp"
#include "regress/repository.hpp"
#include "store/build_info.hpp"
#include "store/environment.hpp"
#include "text/error_context.hpp"
#include "uniq/errors.hpp"
#include "worker/serve.hpp"

namespace uniqbench {
namespace {

constexpr int exit_stop_bisect = 255;

void declare(CLI::App& app, const Flag& flag) {
  if (flag.value_name.empty()) {
    app.add_flag(flag.name, flag.help)->disable_flag_override();
    return;
  }
  std::string help = flag.help;
  if (!flag.default_value.empty()) help += fmt::format(" (default: {})", flag.default_value);
  if (flag.is_required()) help += " (required)";
  CLI::Option* option = app.add_option(flag.name)->description(help)->type_name(flag.value_name);
  if (flag.use == Flag::Use::repeatable) option->take_all();
  if (flag.use == Flag::Use::one_or_more) option->expected(1, -1)->allow_extra_args();
}

/// Throws InputError for the first word that CLI11 did not take, and suggests a known one.
void reject_leftovers(const CLI::App& app, const std::vector<std::string>& known) {
  const auto leftovers = app.remaining();
  if (leftovers.empty()) return;
  throw InputError(
      fmt::format("'{}' is not expected here; {}", leftovers[0], suggest(leftovers[0], known)));
}

/// CLI11 could check and store the values itself, but it does so before it looks for unknown words.
/// A mistyped flag would then be reported as a missing one.
void store_values(const CLI::App& sub, const Flags& flags) {
  std::vector<std::string> known;
  for (const Flag& flag : flags) {
    if (!flag.is_positional()) known.push_back(flag.name);
  }
  reject_leftovers(sub, known);
  for (const Flag& flag : flags) {
    std::vector<std::string> values = sub.get_option(flag.name)->results();
    if (values.empty() && flag.is_required()) {
      throw InputError(flag.name + " is required; see --help");
    }
    if (values.empty() && !flag.default_value.empty()) values = {flag.default_value};
    for (const std::string& value : values) in_context(flag.name, [&] { flag.store(value); });
  }
}

int dispatch(int argc, char** argv, std::span<const uniq::Backend> backends) {
  const bool has_plugin = argc == 4 && std::string_view(argv[2]) == "--plugin";
  if ((argc == 2 || has_plugin) && std::string_view(argv[1]) == "worker") {
    serve(backends, has_plugin ? argv[3] : "", this_build);
    return exit_ok;
  }
  const std::vector commands{run_command(),       recommend_command(), ab_command(),
                             regress_command(),   compare_command(),   history_command(),
                             report_command(),    merge_command(),     verify_command(),
                             list_command(),      unique_command(),    generate_command(),
                             completion_command()};
  if (argc >= 2 && argv[1] == complete_word) {
    print_completions(commands, {argv[0], {argv + 2, argv + argc}, backends});
    return exit_ok;
  }
  CLI::App app("Checked benchmarks of the tensor unique operator.", "uniqbench");
  app.set_version_flag(
      "--version", fmt::format("uniqbench {}\ncommit: {}{}\ngpu sources: {}", build_info::version,
                               build_info::commit.empty() ? "unknown" : build_info::commit,
                               build_info::dirty ? ", changed" : "", build_info::gpu_sources));
  app.footer("Exit codes: 0 all is well, 1 a finding, 2 bad usage or input, 3 the machine failed.");
  app.allow_extras()->require_subcommand(0, 1);
  app.get_formatter()->column_width(26);
  std::vector<std::string> command_names;
  for (const Command& command : commands) {
    command_names.push_back(command.name);
    CLI::App* sub = app.add_subcommand(command.name, command.summary)->footer(command.footer);
    for (const Flag& flag : command.flags) declare(*sub, flag);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    throw InputError(fmt::format("{}; see --help", error.what()));
  }
  reject_leftovers(app, command_names);

  for (const Command& command : commands) {
    const CLI::App& sub = *app.get_subcommand(command.name);
    if (!sub.parsed()) continue;
    store_values(sub, command.flags);
    return command.run({argv[0], {argv + 1, argv + argc}, backends});
  }
  fmt::print(stderr, "{}", app.help());
  return exit_bad_input;
}

}  // namespace

int run_program(int argc, char** argv, std::span<const uniq::Backend> backends) {
  std::signal(SIGXFSZ, SIG_IGN);  // A file size limit is then an error like a full disk.
  const auto fail = [&](ErrorKind kind, std::string_view message) {
    complain(message, kind);
    // To `git bisect run`, the usual codes would say that the commit is bad.
    if (argc > 1 && argv[1] == regress_command().name && is_bisecting()) return exit_stop_bisect;
    return kind == ErrorKind::input ? exit_bad_input : exit_environment;
  };
  try {
    const int code = dispatch(argc, argv, backends);
    flush_output();
    return code;
  } catch (const InputError& error) {
    return fail(ErrorKind::input, error.what());
  } catch (const uniq::Unsupported& error) {
    return fail(ErrorKind::input, error.what());
  } catch (const uniq::OutOfMemory& error) {
    return fail(ErrorKind::memory, error.what());
  } catch (const MemoryError& error) {
    return fail(ErrorKind::memory, error.what());
  } catch (const std::bad_alloc&) {
    return fail(ErrorKind::memory, "out of memory");
  } catch (const std::exception& error) {
    return fail(ErrorKind::environment, error.what());
  }
}

}  // namespace uniqbench

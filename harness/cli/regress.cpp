#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <fstream>

#include "cli/messages.hpp"
#include "cli/pairing_flags.hpp"
#include "config/shipped.hpp"
#include "os/git.hpp"
#include "regress/build_area.hpp"
#include "report/comparison_formats.hpp"
#include "store/result_files.hpp"

namespace uniqbench {
namespace {

constexpr int exit_bisect_skip = 125;
constexpr const char* gate_file = "configs/gate.json";

/// Makes each flag add its own words to `words` too.
Flags passing_on(Flags flags, std::vector<std::string>& words) {
  for (Flag& flag : flags) {
    flag.store = [flag, &words](const std::string& value) {
      flag.store(value);
      if (flag.value_name.empty()) {
        words.push_back(flag.name);
      } else if (value != flag.default_value) {
        words.insert(words.end(), {flag.name, value});
      }
    };
  }
  return flags;
}

struct RegressFlags {
  std::optional<std::string> base;
  std::optional<std::string> candidate;
  std::string build;
  std::optional<std::string> plugin;
  std::optional<std::string> program;
  std::optional<std::string> config;
  PairingFlags pairing;
  std::vector<std::string> ab_words;

  Flags declare() {
    return concatenate(
        {{{"BASE", "REVISION", "The old commit (under git bisect, the first good one by default)",
           into(base)},
          {"NEW", "REVISION", "The new commit (default: HEAD)", into(candidate)},
          Flag{"--build", "COMMAND", "The shell command that builds a fresh checkout", into(build)}
              .required(),
          {"--plugin", "FILE", "The plugin that the command builds", into(plugin)},
          {"--program", "FILE", "Or the uniqbench that it builds, in a copy of this project",
           into(program)},
          {"--config", "PATH",
           fmt::format("The cells to measure (default: BASE's {}, or the shipped gate)", gate_file),
           into(config)}},
         passing_on(pairing.declare(), ab_words)});
  }
};

Recipe recipe_of(const RegressFlags& flags, const Repository& repository) {
  if (flags.plugin.has_value() == flags.program.has_value()) {
    throw InputError("give either --plugin or --program, to name the file that --build makes");
  }
  const fs::path product = flags.plugin.value_or(flags.program.value_or(""));
  if (!stays_inside(repository.prefix() / product)) {
    throw InputError(
        fmt::format("'{}' must be a relative path within the repository, because each revision is "
                    "built in a checkout of its own",
                    product.string()));
  }
  return {flags.build, product};
}

Sides<std::string> commits_of(const RegressFlags& flags, const Repository& repository) {
  const auto base = flags.base ? flags.base : Repository::first_good_commit();
  if (!base) throw InputError("give BASE, the commit to compare with; see --help");
  Sides<std::string> commits{repository.commit_of(*base),
                             repository.commit_of(flags.candidate.value_or("HEAD"))};
  if (commits[0] == commits[1]) {
    warn("both sides are one commit. To test the latest one, give HEAD~");
  }
  if (!flags.candidate && has_uncommitted_changes(repository.root())) {
    warn("HEAD is measured without your uncommitted changes");
  }
  return commits;
}

void show_end_of(const fs::path& log) {
  constexpr std::size_t most_lines = 20;
  std::deque<std::string> lines;
  std::ifstream stream(log);
  for (std::string line; std::getline(stream, line);) {
    lines.push_back(line);
    if (lines.size() > most_lines) lines.pop_front();
  }
  for (const std::string& line : lines) fmt::print(stderr, "{}\n", printable(line));
}

Sides<BuiltRevision> build_both(const Repository& repository, const BuildArea& area,
                                const Sides<std::string>& commits, const Recipe& recipe) {
  // The names have one length, so that paths in the two products take the same room.
  const Sides<std::string> names{"old", "new"};
  Sides<BuiltRevision> built;
  for (const std::size_t side : {0, 1}) {
    inform("Building " + repository.title_of(commits.at(side)));
    try {
      built.at(side) = area.build(commits.at(side), names.at(side), recipe);
    } catch (const CannotTest& error) {
      show_end_of(area.log_of(names.at(side)));
      // Every step of a bisection has this baseline, so skipping the step would not help.
      if (side == 0 && is_bisecting()) throw InputError(error.what());
      throw;
    }
  }
  return built;
}

/// The `ab` command with the config and the program of the side `judge`.
std::vector<std::string> ab_words(const RegressFlags& flags, const Sides<BuiltRevision>& built,
                                  std::size_t judge) {
  std::string config = "gate";
  for (const std::size_t side : {1 - judge, judge}) {
    if (const fs::path file = built.at(side).folder / gate_file; fs::exists(file)) config = file;
  }
  const std::string suffix = flags.plugin ? "-plugin" : "";
  std::vector<std::string> words{
      flags.plugin ? fs::read_symlink("/proc/self/exe") : built.at(judge).product,
      "ab",
      flags.config.value_or(config),
      "--baseline" + suffix,
      built[0].product,
      "--candidate" + suffix,
      built[1].product};
  words.insert(words.end(), flags.ab_words.begin(), flags.ab_words.end());
  return words;
}

std::optional<std::string> why_refused(const RegressFlags& flags, const Sides<BuiltRevision>& built,
                                       std::size_t judge) {
  std::vector<std::string> trial = ab_words(flags, built, judge);
  if (!flags.pairing.dry_run) trial.emplace_back("--dry-run");
  const ChildOutput output = output_of(trial);
  if (output.code == exit_ok) return std::nullopt;
  if (!output.code) return trial[0] + " crashed or cannot be started";
  constexpr std::string_view prefix = "uniqbench: ";
  return output.error.substr(output.error.starts_with(prefix) ? prefix.size() : 0);
}

/// The baseline supplies the config and the program, so that a change cannot loosen its own gate.
/// Only if those refuse the comparison does the candidate supply them.
std::vector<std::string> choose_judge(const RegressFlags& flags,
                                      const Sides<BuiltRevision>& built) {
  std::string refusal;
  for (const std::size_t judge : {0, 1}) {
    if (const auto reason = why_refused(flags, built, judge)) {
      refusal = *reason;
      continue;
    }
    if (judge == 1) {
      warn("the baseline cannot run this comparison, so the candidate does: " + refusal);
    }
    return ab_words(flags, built, judge);
  }
  // If the candidate is not the cause, every other step of the bisection would be skipped too.
  if (const auto reason =
          is_bisecting() ? why_refused(flags, {built[0], built[0]}, 0) : std::nullopt) {
    throw InputError(*reason);
  }
  throw CannotTest("neither revision can run this comparison: " + refusal);
}

int compare(const RegressFlags& flags, const BuildArea& area, const Sides<BuiltRevision>& built) {
  std::vector<std::string> words = choose_judge(flags, built);
  const std::optional<std::string>& users_out = flags.pairing.comparison.out;
  const fs::path out = users_out.value_or(area.folder() / "result");
  const bool bisecting = is_bisecting() && !flags.pairing.dry_run;
  if (bisecting && !users_out) {
    fs::remove_all(out);
    words.insert(words.end(), {"--out", out});
  }
  const int code = run_child(words).value_or(exit_environment);
  if (code != exit_ok && code != exit_finding) throw CannotTest("ab gave no verdict");
  // Bisect would take such a commit for a good one, and then blame a later one.
  if (code == exit_ok && bisecting && has_unproved_slowdown(read_file(out / comparison_file))) {
    throw CannotTest("a cell looks slower, but is inconclusive; a larger --budget may settle it");
  }
  return code;
}

int regress(const RegressFlags& flags, const Invocation& /*invocation*/) {
  const Repository repository;
  const Recipe recipe = recipe_of(flags, repository);
  const Sides<std::string> commits = commits_of(flags, repository);
  // `ab` would refuse these too, but only after the builds.
  if (flags.config) find_config(*flags.config);
  static_cast<void>(ComparisonOutput(flags.pairing.comparison));
  try {
    const BuildArea area(repository,
                         [] { inform("Waiting for another regress of this repository"); });
    return compare(flags, area, build_both(repository, area, commits, recipe));
  } catch (const InputError&) {
    throw;
  } catch (const std::runtime_error& error) {
    complain(error.what(), ErrorKind::environment);
    return exit_bisect_skip;
  }
}

}  // namespace

Command regress_command() {
  return make_command(
      "regress", "Find what got slower between two commits of your repository",
      "It builds both commits outside the working tree, and compares them as `ab` does.\n"
      "The exit code is 0, 1 for a finding, or 125 if a commit cannot be tested, as `git bisect "
      "run` expects.\n"
      "Example: uniqbench regress main --build 'make kernel.so' --plugin kernel.so --explain",
      regress);
}

}  // namespace uniqbench

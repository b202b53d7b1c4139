#include "os/destination.hpp"

#include <fmt/format.h>

#include <utility>

#include "text/errors.hpp"

namespace uniqbench {
namespace {

constexpr int most_links = 40;  // Linux follows no more.

/// Whether the paths name one file. It sees through hard links, and works if the input does not
/// exist yet.
bool is_same_file(const fs::path& output, const fs::path& input) {
  std::error_code absent;
  return fs::equivalent(output, input, absent) || link_target(output) == link_target(input);
}

[[noreturn]] void refuse_to_replace(const fs::path& path, std::string_view what) {
  throw InputError(
      fmt::format("writing {} would replace {}; write elsewhere, or allow it with --force",
                  path.string(), what));
}

}  // namespace

Destination::Destination(fs::path path, FileKind replaces, bool force,
                         const std::vector<CommandInput>& inputs)
    : path_(std::move(path)), replaces_(replaces), force_(force) {
  for (const CommandInput& input : inputs) {
    if (!force_ && !is_stream() && is_same_file(path_, input.path)) {
      refuse_to_replace(path_, input.description);
    }
  }
  require_replaceable();
}

bool Destination::is_stream() const {
  std::error_code absent;
  return fs::is_other(path_, absent) || is_standard_output();
}

bool Destination::is_standard_output() const {
  std::error_code absent;
  return fs::is_symlink(path_, absent) && fs::equivalent(path_, "/proc/self/fd/1", absent);
}

void Destination::require_replaceable() const {
  std::error_code absent;  // Ignored: the write will report it.
  if (fs::is_directory(path_, absent)) throw InputError(path_.string() + " is a folder");
  if (force_ || is_stream() || !fs::exists(path_, absent) || fs::is_empty(path_, absent)) return;
  if (!is_of_kind(path_, replaces_)) {
    refuse_to_replace(path_, "a file that is not an earlier output of this command");
  }
}

fs::path link_target(const fs::path& path) {
  std::error_code error;
  fs::path target = fs::absolute(path, error);
  // weakly_canonical would stop at a link whose target does not exist yet.
  for (int links = 0; links < most_links && fs::is_symlink(target, error); ++links) {
    target = target.parent_path() / fs::read_symlink(target);
  }
  const fs::path canonical = fs::weakly_canonical(target, error);
  return error ? target : canonical;
}

}  // namespace uniqbench

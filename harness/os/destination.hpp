// Decides whether a command may overwrite a file. docs/limits.md has the rule.
#pragma once

#include <string>
#include <vector>

#include "os/file_kinds.hpp"

namespace uniqbench {

struct CommandInput {
  fs::path path;
  std::string description;  ///< For the error message, as in "the input".
};

/// A path that a command may write to. `StagedFile` accepts only this type, so no writer can skip
/// the check. Construct it before the work starts, so that a refusal wastes no time.
class Destination {
 public:
  /// Throws InputError for a folder. Without `force`, it also throws for one of the `inputs`, and
  /// for a file that is neither empty nor of the kind `replaces`.
  Destination(fs::path path, FileKind replaces, bool force,
              const std::vector<CommandInput>& inputs = {});

  const fs::path& path() const { return path_; }

  /// Whether it is a device, a pipe or the standard output. Those are written to, never replaced.
  bool is_stream() const;
  /// True for /dev/stdout, even if the shell has redirected that to a file.
  bool is_standard_output() const;

  /// Checks the kind again, since a file may have appeared during the work.
  void require_replaceable() const;

 private:
  fs::path path_;
  FileKind replaces_;
  bool force_;
};

/// The file that writing to `path` creates or replaces, after all symbolic links.
fs::path link_target(const fs::path& path);

}  // namespace uniqbench

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/command.hpp"
#include "cli/messages.hpp"
#include "cli/run_output.hpp"
#include "report/merged_folders.hpp"

namespace uniqbench {
namespace {

struct MergeFlags {
  std::vector<std::string> shards;
  std::string out;
  bool force = false;
  bool partial = false;
  bool all_backends = false;

  Flags declare() {
    return {
        {"RUN_DIR", "DIR", "The folders of `run --shard`", into(shards), Flag::Use::one_or_more},
        Flag{"--out", "DIR", "The merged run's folder", into(out)}.required(),
        force_flag(force),
        {"--partial", "", "Merge what there is, though shards are missing or unfinished",
         into(partial)},
        all_backends_flag(all_backends)};
  }
};

int run_merge(const MergeFlags& flags, const Invocation& /*invocation*/) {
  Merge merge = merge_shards({flags.shards.begin(), flags.shards.end()});
  if (!merge.gaps.empty() && !flags.partial) {
    throw InputError(fmt::format(
        "{}. `run --shard I/N --resume` finishes a shard, and --partial merges what there is",
        fmt::join(merge.gaps, "; ")));
  }
  for (const std::string& gap : merge.gaps) warn(gap);
  if (merge.runs.empty()) throw InputError("these shards hold no cells");
  if (merge.runs.size() > 1) {
    warn(fmt::format("the shards ran on {} kinds of machine, so each kind gets a run of its own",
                     merge.runs.size()));
  }
  int code = exit_ok;
  for (const StoredRun& run : store_merged(std::move(merge), flags.out, flags.force)) {
    print_table(run, flags.all_backends);
    code = std::max(code, finish_with(run));
  }
  return code;
}

}  // namespace

Command merge_command() {
  return make_command(
      "merge", "Join the shards of a sweep into one run",
      "Shards from different kinds of machine become the runs DIR/machine-1, DIR/machine-2...\n"
      "The exit code is 1 if a cell is a finding, as for `run`.\n"
      "Example: uniqbench merge sweep/shard-* --out sweep/merged",
      run_merge);
}

}  // namespace uniqbench

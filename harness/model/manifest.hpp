// What a run measured, where, and with which build. store/manifest_file.hpp reads and writes it as
// run.json, and docs/results.md describes the stored fields.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/build.hpp"
#include "model/constraints.hpp"
#include "model/json_document.hpp"
#include "model/machine.hpp"
#include "model/names.hpp"

namespace uniqbench {

/// A config with every default written out, as a run records it.
class ResolvedConfig {
 public:
  ResolvedConfig() = default;
  explicit ResolvedConfig(Json config);

  const std::string& name() const { return name_; }
  /// The name of a `Heap` state. Empty for a run of release 1, which did not control the heap.
  const std::string& heap() const { return heap_; }
  /// The whole config, in the format of a config file.
  const JsonDocument& document() const { return document_; }

  bool operator==(const ResolvedConfig&) const = default;

 private:
  std::string name_;
  std::string heap_;
  JsonDocument document_;
};

/// The part of a sweep that one `run --shard` measures.
struct ShardRecord {
  std::size_t index = 0;
  std::size_t count = 1;
  std::size_t total_scenarios = 0;       ///< In all the shards together.
  std::vector<std::size_t> positions{};  ///< Of this shard's scenarios, in the whole plan.

  /// " --shard I/N", with which the shard's command ends.
  std::string flag() const;
};

/// The shards that `merge` joined into a run.
struct MergeRecord {
  std::vector<std::size_t> shards{};
  std::size_t count = 1;  ///< The number of shards that the sweep was split into.
};

struct Manifest {
  std::string started{};  ///< In UTC, as in "2026-01-31T12:00:00Z".
  std::string command{};  ///< The command line that repeats the run.
  ResolvedConfig config{};
  std::optional<Constraints> constraints{};  ///< Only for a run that `recommend` measured.
  std::vector<std::string> backends{};       ///< The config's backends that the command line kept.
  std::string cell{};                        ///< The id given to `--cell`, if any.
  std::size_t scenarios = 0;  ///< How many were planned. A finished run has stored them all.
  int generator_version = 0;
  std::map<std::string, std::string> input_hashes{};  ///< Of each file and stream, by workload id.
  /// By backend: the version of a Python package, or the hash of the user's own file.
  std::map<std::string, std::string> peer_versions{};
  std::vector<std::string> in_python{};  ///< The backends that were timed as calls from Python.
  std::map<std::string, uniq::Origin> origins{};  ///< By backend. Older runs have none.
  Machine machine{};
  Build build{};
  /// Of the user's own code: the commit of a plugin's repository, or the one given to `--commit`.
  Commit own_commit{};
  std::optional<ShardRecord> shard{};
  std::optional<MergeRecord> merged{};
  /// The JSON that this was read from, if any. It is what gets compared and written again, so that
  /// fields which another version added are not lost. To change it, use `edit_manifest`.
  JsonDocument source{};

  /// The commit that names the run: that of the user's own code if known, and otherwise ours.
  const Commit& commit() const { return own_commit.id.empty() ? build.commit : own_commit; }
  bool was_in_python(std::string_view backend) const;
};

/// How the run's calls were timed, as in "a warm heap". Times from two methods cannot be compared.
std::string method_of(const Manifest& manifest);

}  // namespace uniqbench

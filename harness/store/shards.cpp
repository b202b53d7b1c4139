#include "store/shards.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "model/json.hpp"
#include "store/differences.hpp"
#include "store/manifest_file.hpp"
#include "store/result_files.hpp"

namespace uniqbench {
namespace {

struct StoredShard {
  fs::path folder;
  Manifest manifest;
  ShardRecord record{};
  std::vector<StoredScenario> scenarios{};
};

/// A message lists at most this many shards by number.
constexpr std::size_t most_listed_shards = 50;

std::string shards_text(std::vector<std::size_t> indices, std::size_t total) {
  indices.resize(std::min(indices.size(), most_listed_shards));
  return fmt::format(
      "shard{} {}{}", total == 1 ? "" : "s", fmt::join(indices, ", "),
      total > indices.size() ? fmt::format(" and {} more", total - indices.size()) : "");
}

StoredShard read_shard(const fs::path& folder) {
  StoredShard shard{folder, read_manifest(folder)};
  const auto damaged = [&](std::string_view cause) {
    return InputError(fmt::format("{} is damaged: {}", folder.string(), cause));
  };
  if (!shard.manifest.shard) {
    throw InputError(folder.string() + " is no shard: it was not made by `run --shard`");
  }
  shard.record = *shard.manifest.shard;
  if (shard.record.index >= shard.record.count) {
    throw damaged("its shard's index is beyond their count");
  }
  if (shard.manifest.backends.empty()) throw damaged("it names no backends");
  if (!member_or_null(shard.manifest.source.json(), "input_hashes").is_object()) {
    throw damaged("it has no input_hashes");
  }
  shard.scenarios = read_whole_scenarios(folder / journal_file, shard.manifest.backends.size());
  if (shard.scenarios.size() > shard.record.positions.size()) {
    throw damaged("it has more workloads than fell to it");
  }
  return shard;
}

/// A machine that lacks a real stream's package has no hash for the stream, and marks those cells
/// unavailable. Its shard takes the hash from another shard, so that the manifests still agree.
void share_stream_hashes(std::vector<StoredShard>& shards) {
  std::map<std::string, std::string> streams;
  for (const StoredShard& shard : shards) {
    for (const auto& [id, hash] : shard.manifest.input_hashes) {
      if (id.starts_with("stream=")) streams[id] = hash;
    }
  }
  for (StoredShard& shard : shards) {
    edit_manifest(shard.manifest, [&](Manifest& manifest) {
      manifest.input_hashes.insert(streams.begin(), streams.end());
    });
  }
}

/// Whether two shards of one sweep may have this difference.
bool may_differ(const Difference& difference, bool same_machine) {
  if (difference.lies_in({"started", "command", "workloads", "shard/index", "shard/places",
                          "source", "machine/memory_bytes", "machine/kernel"})) {
    return true;
  }
  // Another kind of machine may need its own build of the same source.
  return !same_machine && difference.lies_in({"machine", "peers", "build"}) &&
         !difference.lies_in({"build/version", "build/commit", "build/dirty"});
}

/// Equal for shards whose times can be compared. Besides the hardware, that depends on the
/// huge-page mode, the GPU driver, the frequency governor and the CPU quota.
std::string kind_of_machine(const StoredShard& shard) {
  const Machine& machine = shard.manifest.machine;
  return fmt::format("{}/{}/{}/{}/{}", hardware_key(shard.manifest), machine.huge_pages,
                     machine.gpu.driver, machine.governor.value_or(""),
                     machine.cpu_quota.value_or(0));
}

void require_together(const StoredShard& first, const StoredShard& other) {
  const bool same_machine = kind_of_machine(first) == kind_of_machine(other);
  for (const Difference& difference : differences_between(first.manifest, other.manifest)) {
    if (may_differ(difference, same_machine)) continue;
    throw InputError(
        fmt::format("{} and {} do not belong together: {} is {} in one, and {} in the other",
                    first.folder.string(), other.folder.string(), difference.what,
                    difference.before, difference.after));
  }
}

/// `shards` are sorted by their index.
void require_no_overlap(const std::vector<StoredShard>& shards) {
  std::set<std::size_t> positions;
  std::set<std::string> ids;
  for (std::size_t i = 0; i < shards.size(); ++i) {
    const StoredShard& shard = shards[i];
    if (i > 0 && shards[i - 1].record.index == shard.record.index) {
      throw InputError(fmt::format("{} and {} are both shard {}", shards[i - 1].folder.string(),
                                   shard.folder.string(), shard.record.index));
    }
    for (std::size_t scenario = 0; scenario < shard.scenarios.size(); ++scenario) {
      const std::string id = shard.scenarios[scenario].cells.front().scenario_id();
      if (positions.insert(shard.record.positions[scenario]).second && ids.insert(id).second) {
        continue;
      }
      throw InputError(
          fmt::format("{} overlaps with an earlier shard at {}", shard.folder.string(), id));
    }
  }
}

std::vector<std::string> gaps_of(const std::vector<StoredShard>& shards) {
  std::vector<std::string> gaps;
  const std::size_t count = shards.front().record.count;
  if (const std::size_t lacking = count - shards.size(); lacking > 0) {
    std::vector<std::size_t> missing;
    const auto index_of = [](const StoredShard& shard) { return shard.record.index; };
    for (std::size_t index = 0; index < count && missing.size() < most_listed_shards; ++index) {
      if (!std::ranges::binary_search(shards, index, {}, index_of)) missing.push_back(index);
    }
    gaps.push_back(fmt::format("{} of {} {} missing", shards_text(missing, lacking), count,
                               lacking == 1 ? "is" : "are"));
  }
  for (const StoredShard& shard : shards) {
    if (shard.scenarios.size() == shard.record.positions.size()) continue;
    gaps.push_back(fmt::format("shard {}, {}, is unfinished: it has {} of its {}",
                               shard.record.index, shard.folder.string(),
                               with_commas(shard.scenarios.size()),
                               counted(shard.record.positions.size(), "workload")));
  }
  return gaps;
}

/// `alone` means that no other kind of machine has a part of the sweep. The merged run then plans
/// the whole sweep, so it counts as unfinished if a shard is missing.
MergedRun join_shards(const std::vector<const StoredShard*>& shards, bool alone) {
  const StoredShard& first = *shards.front();
  std::string started = first.manifest.started;
  std::vector<std::size_t> indices;
  std::size_t planned = 0;
  std::map<std::size_t, const StoredScenario*> by_position;
  for (const StoredShard* shard : shards) {
    indices.push_back(shard->record.index);
    planned += shard->record.positions.size();
    started = std::min(started, shard->manifest.started);
    for (std::size_t scenario = 0; scenario < shard->scenarios.size(); ++scenario) {
      by_position[shard->record.positions[scenario]] = &shard->scenarios[scenario];
    }
  }
  std::ranges::sort(indices);
  MergedRun run{first.manifest, {}};
  edit_manifest(run.manifest, [&](Manifest& manifest) {
    manifest.started = started;
    manifest.command = manifest.command.substr(0, manifest.command.rfind(first.record.flag()));
    manifest.scenarios = alone ? first.record.total_scenarios : planned;
    manifest.shard.reset();
    manifest.merged = MergeRecord{indices, first.record.count};
  });
  for (const auto& [position, scenario] : by_position) {
    std::ranges::copy(scenario->cells, std::back_inserter(run.scenarios.cells));
    run.scenarios.lines += scenario->lines;
  }
  return run;
}

}  // namespace

Merge merge_shards(const std::vector<fs::path>& folders) {
  std::vector<StoredShard> shards;
  shards.reserve(folders.size());
  for (const fs::path& folder : folders) shards.push_back(read_shard(folder));
  std::ranges::stable_sort(shards, {}, [](const StoredShard& shard) { return shard.record.index; });
  share_stream_hashes(shards);

  std::vector<std::vector<const StoredShard*>> machines;
  std::map<std::string, std::size_t> index_of;
  for (const StoredShard& shard : shards) {
    require_together(shards.front(), shard);
    if (shard.record.positions.empty()) continue;
    const auto [entry, added] = index_of.try_emplace(kind_of_machine(shard), machines.size());
    auto& alike = added ? machines.emplace_back() : machines[entry->second];
    alike.push_back(&shard);
    require_together(*alike.front(), shard);
  }
  require_no_overlap(shards);
  // An empty shard measured nothing, so it joins the first run whatever machine it was on.
  for (const StoredShard& shard : shards) {
    if (shard.record.positions.empty() && !machines.empty()) machines.front().push_back(&shard);
  }

  Merge merge{{}, gaps_of(shards)};
  for (const auto& alike : machines) {
    MergedRun run = join_shards(alike, machines.size() == 1);
    if (!run.scenarios.cells.empty()) merge.runs.push_back(std::move(run));
  }
  return merge;
}

std::string describe_shards(const Manifest& manifest) {
  if (const auto& merged = manifest.merged) {
    return fmt::format("merged from {} of {}", shards_text(merged->shards, merged->shards.size()),
                       merged->count);
  }
  if (const auto& shard = manifest.shard) {
    return fmt::format("shard {} of {}", shard->index, shard->count);
  }
  return "";
}

}  // namespace uniqbench

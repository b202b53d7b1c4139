#include "store/manifest_file.hpp"

#include <fmt/format.h>

#include "model/json.hpp"
#include "model/origin.hpp"
#include "os/files.hpp"
#include "store/result_files.hpp"

namespace uniqbench {
namespace {

constexpr std::size_t max_manifest_bytes = std::size_t{64} << 20;

// Writing.

Json machine_json(const Machine& machine) {
  const auto cache_json = [](const CpuCache& cache) {
    return Json{{"level", cache.level}, {"type", cache.type}, {"bytes", cache.bytes}};
  };
  const GpuProperties& gpu = machine.gpu;
  const Json gpu_json{{"name", gpu.name},
                      {"memory_bytes", gpu.memory_bytes},
                      {"l2_bytes", gpu.l2_bytes},
                      {"bytes_per_second", gpu.bytes_per_second}};
  return {{"cpu", machine.cpu},
          {"cpu_family", machine.cpu_family},
          {"cpu_model", machine.cpu_model},
          {"architecture", machine.architecture},
          {"cores", machine.cores},
          {"usable_cores", machine.usable_cores},
          {"cpu_quota", or_null(machine.cpu_quota)},
          {"governor", or_null(machine.governor)},
          {"caches", array_of(machine.caches, cache_json)},
          {"memory_bytes", machine.memory_bytes},
          {"huge_pages", machine.huge_pages},
          {"kernel", machine.kernel},
          {"gpu", null_unless(gpu.available, gpu_json)},
          {"driver", null_unless(gpu.available, gpu.driver)}};
}

Json constraints_json(const Constraints& constraints) {
  return {{"max_memory", constraints.max_memory},
          {"frameworks", constraints.frameworks},
          {"backends", constraints.backends}};
}

/// Writes the typed fields, and ignores `manifest.source`.
Json fields_json(const Manifest& manifest) {
  Json origins = Json::object();
  for (const auto& [backend, origin] : manifest.origins) origins[backend] = name_of(origin);
  Json json{{"schema_version", schema_version},
            {"started", manifest.started},
            {"command", manifest.command},
            {"config", manifest.config.document().json()},
            {"wishes", manifest.constraints ? constraints_json(*manifest.constraints) : Json()},
            {"backends", manifest.backends},
            {"cell", null_if_empty(manifest.cell)},
            {"workloads", manifest.scenarios},
            {"generator_version", manifest.generator_version},
            {"input_hashes", manifest.input_hashes},
            {"peers", manifest.peer_versions},
            {"in_python", manifest.in_python},
            {"origins", origins},
            {"machine", machine_json(manifest.machine)},
            {"build", to_json(manifest.build)}};
  if (const Commit& commit = manifest.own_commit; !commit.id.empty()) {
    json["source"] = {{"commit", commit.id}, {"dirty", commit.dirty}};
  }
  if (const auto& shard = manifest.shard) {
    json["shard"] = {{"index", shard->index},
                     {"count", shard->count},
                     {"of_workloads", shard->total_scenarios},
                     {"places", shard->positions}};
  }
  if (const auto& merged = manifest.merged) {
    json["merged"] = {{"shards", merged->shards}, {"count", merged->count}};
  }
  return json;
}

/// Makes in `stored` the changes that lead from `before` to `after`, and leaves the rest of it.
void apply_changes(Json& stored, const Json& before, const Json& after) {
  if (!stored.is_object() || !before.is_object() || !after.is_object()) {
    stored = after;
    return;
  }
  for (const auto& member : before.items()) {
    if (!after.contains(member.key())) stored.erase(member.key());
  }
  for (const auto& member : after.items()) {
    const Json& earlier = member_or_null(before, member.key().c_str());
    if (earlier != member.value()) apply_changes(stored[member.key()], earlier, member.value());
  }
}

// Reading.

std::vector<std::string> texts_in(const Json& list) {
  std::vector<std::string> texts;
  for (const Json& item : list) {
    if (item.is_string()) texts.push_back(item.get<std::string>());
  }
  return texts;
}

std::map<std::string, std::string> texts_by_key(const Json& object) {
  std::map<std::string, std::string> texts;
  for (const auto& member : object.items()) {
    if (member.value().is_string()) texts[member.key()] = member.value().get<std::string>();
  }
  return texts;
}

std::vector<std::size_t> counts_in(const Json& list, std::string_view name) {
  std::vector<std::size_t> counts;
  for (const Json& item : list) counts.push_back(count_in(item, name));
  return counts;
}

Machine machine_from_json(const Json& json) {
  Machine machine{.cpu = text_or_empty(json, "cpu"),
                  .cpu_family = text_or_empty(json, "cpu_family"),
                  .cpu_model = text_or_empty(json, "cpu_model"),
                  .architecture = text_or_empty(json, "architecture"),
                  .cores = count_or_zero(json, "cores"),
                  .usable_cores = count_or_zero(json, "usable_cores"),
                  .memory_bytes = count_or_zero(json, "memory_bytes"),
                  .huge_pages = text_or_empty(json, "huge_pages"),
                  .kernel = text_or_empty(json, "kernel")};
  if (const Json& quota = member_or_null(json, "cpu_quota"); quota.is_number()) {
    machine.cpu_quota = quota.get<double>();
  }
  if (const Json& governor = member_or_null(json, "governor"); governor.is_string()) {
    machine.governor = governor.get<std::string>();
  }
  for (const Json& cache : member_or_null(json, "caches")) {
    machine.caches.push_back({count_or_zero(cache, "level"), text_or_empty(cache, "type"),
                              count_or_zero(cache, "bytes")});
  }
  const Json& gpu = member_or_null(json, "gpu");
  const Json& bandwidth = member_or_null(gpu, "bytes_per_second");
  machine.gpu = {{gpu.is_object(), "", text_or_empty(gpu, "name"), text_or_empty(json, "driver"),
                  count_or_zero(gpu, "memory_bytes")},
                 count_or_zero(gpu, "l2_bytes"),
                 bandwidth.is_number() ? bandwidth.get<double>() : 0};
  return machine;
}

/// Release 1 did not store "in_python". Its "peers" has a version, which contains a dot, for each
/// Python peer, and a hash for each plugin.
std::vector<std::string> python_peers_of_release_1(const Manifest& manifest) {
  std::vector<std::string> peers;
  for (const auto& [backend, version] : manifest.peer_versions) {
    if (version.find('.') != std::string::npos) peers.push_back(backend);
  }
  return peers;
}

Constraints constraints_from_json(const Json& json) {
  return {count_at(json, "max_memory"), json.at("frameworks"), json.at("backends")};
}

ShardRecord shard_from_json(const Json& json) {
  return {count_at(json, "index"), count_at(json, "count"), count_at(json, "of_workloads"),
          counts_in(json.at("places"), "a workload's place")};
}

MergeRecord merge_from_json(const Json& json) {
  return {counts_in(json.at("shards"), "a merged shard"), count_at(json, "count")};
}

/// Reads an optional member strictly, because commands act on its values.
template <class Record>
std::optional<Record> record_in(const Json& json, const char* key, const fs::path& file,
                                Record (*read)(const Json&)) {
  const Json& member = member_or_null(json, key);
  if (member.is_null()) return std::nullopt;
  const auto damaged = [&](std::string_view cause) {
    return InputError(fmt::format("{} is damaged in its {}: {}", file.string(), key, cause));
  };
  try {
    return read(member);
  } catch (const Json::exception& error) {
    throw damaged(json_problem(error));
  } catch (const InputError& error) {
    throw damaged(error.what());
  }
}

Manifest manifest_from_json(Json json, const fs::path& file) {
  Manifest manifest{.started = text_or_empty(json, "started"),
                    .command = text_or_empty(json, "command"),
                    .config = ResolvedConfig(member_or_null(json, "config")),
                    .constraints = record_in(json, "wishes", file, constraints_from_json),
                    .backends = texts_in(member_or_null(json, "backends")),
                    .cell = text_or_empty(json, "cell"),
                    .scenarios = count_or_zero(json, "workloads"),
                    .generator_version = static_cast<int>(count_or_zero(json, "generator_version")),
                    .input_hashes = texts_by_key(member_or_null(json, "input_hashes")),
                    .peer_versions = texts_by_key(member_or_null(json, "peers")),
                    .machine = machine_from_json(member_or_null(json, "machine")),
                    .build = build_from_json(member_or_null(json, "build")),
                    .own_commit = commit_from_json(member_or_null(json, "source")),
                    .shard = record_in(json, "shard", file, shard_from_json),
                    .merged = record_in(json, "merged", file, merge_from_json)};
  manifest.in_python = json.contains("in_python") ? texts_in(json.at("in_python"))
                                                  : python_peers_of_release_1(manifest);
  for (const auto& [backend, name] : texts_by_key(member_or_null(json, "origins"))) {
    if (const auto origin = origin_named(name)) manifest.origins[backend] = *origin;
  }
  manifest.source = JsonDocument(std::move(json));
  return manifest;
}

/// Returns the file's JSON, which has a schema that we read and the fields that every run needs.
Json checked_manifest_json(const fs::path& file) {
  const auto damaged = [&](std::string_view cause) {
    return InputError(fmt::format("{} is damaged: {}", file.string(), cause));
  };
  const std::string text = read_file(file, max_manifest_bytes);
  Json json;
  try {
    json = parse_json(text);
  } catch (const InputError& error) {
    throw damaged(error.what());
  }
  if (!json.is_object()) throw damaged("it is not a JSON object");
  const std::uint64_t version = count_or_zero(json, "schema_version");
  if (version == 0) throw damaged("it has no schema_version");
  if (version > schema_version) {
    throw InputError(
        fmt::format("{} has schema_version {}, and this uniqbench reads up to {}; use a newer one",
                    file.string(), version, schema_version));
  }
  const Json& machine = member_or_null(json, "machine");
  if (text_or_empty(json, "started").empty()) throw damaged("it has no started");
  if (text_or_empty(machine, "cpu").empty()) throw damaged("it has no machine/cpu");
  if (!member_or_null(machine, "usable_cores").is_number_unsigned()) {
    throw damaged("it has no machine/usable_cores");
  }
  return json;
}

}  // namespace

Manifest read_manifest(const fs::path& folder) {
  const fs::path file = folder / manifest_file;
  if (!fs::exists(file)) {
    std::string cause = fs::is_directory(folder) ? "it has no run.json" : "it is no folder";
    if (const std::string held = result_in(folder); !held.empty()) cause = "it holds " + held;
    throw InputError(fmt::format("{} is not a stored run: {}", folder.string(), cause));
  }
  return manifest_from_json(checked_manifest_json(file), file);
}

JsonDocument document_of(const Manifest& manifest) {
  if (!manifest.source.is_null()) return manifest.source;
  // The trip through text replaces bytes that are not UTF-8, as storing the manifest does.
  return JsonDocument(Json::parse(json_line(fields_json(manifest))));
}

std::string manifest_text(const Manifest& manifest) {
  return json_text(document_of(manifest).json());
}

void edit_manifest(Manifest& manifest, const std::function<void(Manifest&)>& edit) {
  Json stored = document_of(manifest).json();
  manifest.build.source = {};  // Otherwise an edit of the build would not be written.
  const Json before = fields_json(manifest);
  edit(manifest);
  apply_changes(stored, before, fields_json(manifest));
  manifest = manifest_from_json(std::move(stored), manifest_file);
}

}  // namespace uniqbench

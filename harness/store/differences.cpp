#include "store/differences.hpp"

#include <algorithm>
#include <unordered_map>

#include "model/json.hpp"
#include "store/manifest_file.hpp"

namespace uniqbench {
namespace {

/// The members of an object by key, or of a list by index. `names` keeps their stored order.
struct Members {
  explicit Members(const Json* parent) {
    if (parent == nullptr || !parent->is_structured()) return;
    for (const auto& entry : parent->items()) {
      names.push_back(entry.key());
      by_name[entry.key()] = &entry.value();
    }
  }
  const Json* find(const std::string& name) const {
    const auto found = by_name.find(name);
    return found == by_name.end() ? nullptr : found->second;
  }

  std::vector<std::string> names;
  std::unordered_map<std::string, const Json*> by_name;
};

/// Returns the value if it is a number, text or boolean. Null counts as absent, and a list or an
/// object differs only through its members.
const Json* leaf_of(const Json* value) {
  return value != nullptr && value->is_primitive() && !value->is_null() ? value : nullptr;
}

void add_differences(const Json* before, const Json* after, const std::string& path,
                     std::vector<Difference>& differences) {
  if (before != nullptr && after != nullptr && *before == *after) return;
  if (leaf_of(before) != nullptr || leaf_of(after) != nullptr) {
    const auto shown = [](const Json* value) {
      return value != nullptr && value->is_primitive() ? json_line(*value) : "absent";
    };
    differences.push_back({path, shown(before), shown(after)});
  }
  const Members old_members(before);
  const Members new_members(after);
  const auto compare = [&](const std::string& name) {
    add_differences(old_members.find(name), new_members.find(name),
                    path.empty() ? name : path + "/" + name, differences);
  };
  std::ranges::for_each(new_members.names, compare);
  for (const std::string& name : old_members.names) {
    if (new_members.find(name) == nullptr) compare(name);
  }
}

}  // namespace

std::string Difference::text() const {
  // The version of a user's own backend is a hash of its file, which would look like a commit.
  const auto is_hash = [](const std::string& version) {
    return version.starts_with('"') && version.find('.') == std::string::npos;
  };
  if (lies_in({"peers"}) && is_hash(before) && is_hash(after)) {
    return "the file of " + what.substr(what.find('/') + 1) + " has changed";
  }
  return what + " was " + before + ", and is now " + after;
}

bool Difference::lies_in(std::initializer_list<std::string_view> paths) const {
  return std::ranges::any_of(paths, [&](std::string_view path) {
    return what.starts_with(path) && (what.size() == path.size() || what[path.size()] == '/');
  });
}

Json to_json(const std::vector<Difference>& differences) {
  Json list = Json::array();
  for (const auto& [what, before, after] : differences) {
    list.push_back({{"what", what}, {"before", before}, {"after", after}});
  }
  return list;
}

std::vector<Difference> differences_between(const Manifest& before, const Manifest& after) {
  const JsonDocument old_document = document_of(before);
  const JsonDocument new_document = document_of(after);
  std::vector<Difference> differences;
  add_differences(&old_document.json(), &new_document.json(), "", differences);
  return differences;
}

std::vector<Difference> differences_of_setup(const Manifest& before, const Manifest& after) {
  auto differences = differences_between(before, after);
  std::erase_if(differences, [](const Difference& difference) {
    return !difference.lies_in({"machine", "build", "peers", "generator_version", "input_hashes",
                                "config/seed", "config/round_seconds", "config/workers",
                                "config/heap"}) ||
           difference.lies_in({"machine/memory_bytes", "build/commit", "build/dirty",
                               "build/program_hash", "build/gpu_sources"});
  });
  return differences;
}

std::optional<Difference> obstacle_to_resuming(const Manifest& stored, const Manifest& current) {
  auto differences = differences_between(stored, current);
  // Two shards differ in their number of workloads, but the user should be told that the shard
  // differs.
  std::ranges::stable_partition(
      differences, [](const Difference& difference) { return !difference.lies_in({"workloads"}); });
  for (const Difference& difference : differences) {
    // A reboot can change the memory size and the kernel of what is still the same machine. A
    // plugin's repository may have moved on, since the plugin's hash shows that it is the same
    // code.
    if (!difference.lies_in(
            {"started", "command", "merged", "source", "machine/memory_bytes", "machine/kernel"})) {
      return difference;
    }
  }
  return std::nullopt;
}

std::string hardware_key(const Manifest& manifest) {
  const JsonDocument document = document_of(manifest);
  const Json& machine = document.json().at("machine");
  std::string key = manifest.machine.gpu.name;
  for (const char* name :
       {"cpu", "cpu_family", "cpu_model", "architecture", "cores", "usable_cores", "caches"}) {
    key +=
        nlohmann::json(member_or_null(machine, name)).dump();  // This type sorts an object's keys.
  }
  return key;
}

}  // namespace uniqbench

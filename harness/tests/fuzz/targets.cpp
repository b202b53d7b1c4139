// Each target feeds bytes to one of the program's readers, and then uses what was read.
#include "targets.hpp"

#include <cstdlib>
#include <fstream>
#include <map>

#include "analysis/unpaired.hpp"
#include "config/document.hpp"
#include "config/shard.hpp"

#include "keyfiles/key_reader.hpp"
#include "model/json.hpp"
#include "model/messages.hpp"
#include "os/data_folders.hpp"
#include "report/comparison_formats.hpp"
#include "report/history_formats.hpp"
#include "report/pages.hpp"
#include "report/policy_file.hpp"
#include "report/run_formats.hpp"
#include "report/table.hpp"
#include "store/manifest_file.hpp"
#include "store/result_files.hpp"
#include "store/shards.hpp"
#include "uniq/policy.hpp"
#include "workload/load.hpp"

namespace uniqbench::fuzz {
namespace {

class ScratchFolder {
 public:
  ScratchFolder() : path_((fs::temp_directory_path() / "uniqbench-fuzz-XXXXXX").string()) {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error(with_errno(path_));
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }
  fs::path path() const { return path_; }

 private:
  std::string path_;
};

fs::path put(const char* name, std::string_view bytes) {
  static const ScratchFolder folder;
  fs::path file = folder.path() / name;
  std::ofstream(file, std::ios::binary) << bytes;
  return file;
}

void insist(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

/// The first line, and the rest.
std::pair<std::string_view, std::string_view> cut_line(std::string_view bytes) {
  const std::size_t end = bytes.find('\n');
  return {bytes.substr(0, end), end == std::string_view::npos ? "" : bytes.substr(end + 1)};
}

void read_keys(const fs::path& file, const KeyFormat& format) try {
  setenv(python_variable, "/dev/null", 1);  // PyArrow is not ours to fuzz, so it is not found.
  KeyReader reader(file, format);
  const NpyHeader header = reader.header();
  const Inputs keys = reader.read();
  insist(keys[0].size() == header.size, "the header gives the number of keys");
  content_hash(keys[0]);
  KeyReader again(file, format);
  if (again.array() == nullptr) return;
  insist(again.array()->read_data().size() == header.size * header.type.bytes(),
         "the header gives the size of the data");
} catch (const EnvironmentError& error) {
  if (std::string_view(error.what()).find("PyArrow") == std::string_view::npos) throw;
  throw InputError(error.what());
}

void npy(std::string_view bytes) { read_keys(put("keys.npy", bytes), {}); }

void npz(std::string_view bytes) {
  const fs::path file = put("keys.npz", bytes);
  try {
    read_keys(file, {});
  } catch (const InputError&) {
    read_keys(file, {.column = "a"});
  }
}

/// The first line has settings, as in "column=id dtype=int32", and "csv" for that ending.
void table(std::string_view bytes) {
  auto [words, text] = cut_line(bytes);
  const bool is_csv = words.starts_with("csv");
  KeyFormat format;
  for (const KeySetting& setting : key_settings) {
    const std::string name = std::string(setting.name) + "=";
    if (const std::size_t at = words.find(name); at != std::string_view::npos) {
      const std::string_view value = words.substr(at + name.size());
      format.set(setting.name, std::string(value.substr(0, value.find(' '))));
    }
  }
  read_keys(put(is_csv ? "keys.csv" : "keys", text), format);
}

void config(std::string_view bytes) {
  static const fs::path keys = put("ids.csv", "id,word\n3,a\n1,b\n3,c\n");
  const fs::path file = put("config.json", bytes);
  // It may name no file outside the scratch folder, nor standard input.
  const std::string text = json_line(read_json(file));
  if (text.find('/') != std::string::npos || text.find("\"-\"") != std::string::npos) {
    throw InputError("it has a path");
  }
  const Plan plan = load_plan(file, {"auto", "flat_hash", "std_set", "std_sort"});
  insist(positions_of({0, 2}, plan).size() + positions_of({1, 2}, plan).size() ==
             plan.scenarios.size(),
         "the shards make up the plan");
  for (const Scenario& scenario : plan.scenarios) why_not_loadable(scenario.workload);
  const Plan again =
      load_plan(put("config.json", json_line(plan.config.document().json())), plan.backends);
  insist(again.scenarios.size() == plan.scenarios.size(), "a resolved config gives the same plan");
}

void show_recommendation(const StoredRun& run) {
  RecommendationReport report{
      recommend(run, rankings_of(run.cells), run.manifest.constraints.value_or(Constraints{}))};
  report.policy = fit_policy(report.recommendation.decisions, {"auto", "flat_hash", "std_sort"},
                             static_cast<unsigned>(run.manifest.machine.usable_cores));
  if (report.policy) {
    uniq::Policy{policy_file(*report.policy, describe_machine(run.manifest.machine))};
  }
  recommendation_text(report, {});
  recommendation_json(report);
  run_page(run, report);
}

void show_changes(const StoredRun& run) {
  Comparison comparison;
  compare_runs(run, run, {}, comparison);
  comparison_text(comparison, {});
  for (const auto show : {comparison_markdown, comparison_json, comparison_csv, comparison_junit}) {
    show(comparison);
  }
  const History history = history_of({RunDigest(run), RunDigest(run)}, 0.1);
  history_text(history, {});
  for (const auto show : {history_markdown, history_json, history_csv}) show(history);
}

/// The first line is run.json, and the rest is cells.jsonl.
void stored_run(std::string_view bytes) {
  const auto [manifest, cells] = cut_line(bytes);
  put(manifest_file, manifest);
  const fs::path folder = put(journal_file, cells).parent_path();
  if (read_manifest(folder).shard) merge_shards({folder});
  const StoredRun run = read_run(folder);
  for (const Cell& cell : run.cells) {
    insist(cell_from_line(to_line(cell)).id() == cell.id(), "a cell can be stored again");
  }
  render_table(run.cells, {.all_backends = true});
  run_markdown(run);
  run_csv(run.cells);
  google_benchmark_json(run.cells, "");
  show_recommendation(run);
  show_changes(run);
}

void policy(std::string_view bytes) {
  static const std::vector<std::int32_t> keys(1000, 7);
  std::optional<uniq::Policy> loaded;
  try {
    loaded.emplace(bytes);
  } catch (const std::invalid_argument& error) {
    throw InputError(error.what());
  }
  for (const uniq::Order order : all_values<uniq::Order>()) {
    const uniq::Backend& backend = loaded->choose(keys, {.order = order});
    insist(backend.available() && backend.memory() == uniq::Memory::host &&
               backend.supports({uniq::DType::int32, keys.size(), {.order = order}}),
           "a policy picks a backend that can take the call");
  }
}

/// The first line is the op that the rest replies to.
void worker(std::string_view bytes) {
  const auto [op, reply] = cut_line(bytes);
  try {
    if (op == "describe") {
      read_program_description(reply);
    } else if (op == "time") {
      insist(read_timing(reply).ns > 0, "a time is positive");
    } else if (op == "time_each") {
      read_call_times(reply);
    } else if (op == "memory") {
      read_memory(reply);
    } else {
      expect_ok(reply);
    }
  } catch (const CellFailure& failure) {
    insist(failure.status != Status::ok, "a failure is not ok");
    throw InputError(failure.what());
  }
}

}  // namespace

bool accepts(std::string_view target, std::string_view bytes) {
  static const std::map<std::string_view, void (*)(std::string_view)> targets{
      {"npy", npy},        {"npz", npz},       {"table", table},  {"config", config},
      {"run", stored_run}, {"policy", policy}, {"worker", worker}};
  try {
    targets.at(target)(bytes);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace uniqbench::fuzz

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "cli/flags/key_flags.hpp"
#include "cli/flags/request_flags.hpp"
#include "cli/steps/recommend_input.hpp"
#include "common/drafts.hpp"
#include "common/elements.hpp"
#include "report/labels.hpp"
#include "report/pages.hpp"
#include "report/policy_file.hpp"
#include "store/layout.hpp"
#include "store/machine.hpp"
#include "store/manifest.hpp"

namespace uniqbench {
namespace {

enum class AdviceFormat : std::uint8_t { text, json };

}  // namespace

template <>
inline constexpr std::array names<AdviceFormat>{"text", "json"};

namespace {

/// The framework itself, and then our baseline for its method. docs/frameworks.md has those.
std::vector<std::string> frameworks_of(const Arguments& arguments) {
  if (arguments.has("--framework")) return {arguments.text("--framework")};
  using Table = std::map<std::string_view, std::vector<std::string>>;
  const Table on_host{{"", {"numpy", "std_unordered_map"}},
                      {"tensorflow", {"tensorflow", "absl_flat_hash_map"}},
                      {"mindspore", {"thrust_tbb"}},
                      {"tvm", {"std_sort"}},
                      {"paddle", {"std_set"}},
                      {"numpy", {"numpy"}},
                      {"onnx", {"numpy"}},
                      {"torch", {"torch"}},
                      {"arrow", {"arrow"}}};
  const uniq::Preset* like = read_like(arguments);
  const std::string_view name = like != nullptr ? like->name : "";
  if (!arguments.has("--residency") ||
      arguments.named<uniq::Memory>("--residency") == uniq::Memory::host) {
    return on_host.contains(name) ? on_host.at(name) : Table::mapped_type{};
  }
  if (name.empty() || name == "torch") return {"torch_cuda", "cub_sort_rle"};
  if (name == "mindspore") return {"thrust_sort"};
  return name == "numpy" ? Table::mapped_type{"cupy"} : Table::mapped_type{};
}

Wishes read_wishes(const Arguments& arguments) {
  Wishes wishes{.frameworks = frameworks_of(arguments)};
  if (arguments.has("--max-memory")) {
    wishes.max_memory = arguments.parsed("--max-memory", [](const std::string& text) {
      if (const auto bytes = parse_bytes(text); bytes && *bytes > 0) return *bytes;
      throw InputError(fmt::format("'{}' is not allowed; expected a size such as 512MiB", text));
    });
  }
  return wishes;
}

unsigned cores_of(const StoredRun& run) { return run.manifest->at("machine").at("usable_cores"); }

/// Whether a stored cell has what the flags ask for. Of a preset it needs the order, or all if
/// `exact`.
bool is_asked_for(const Cell& cell, const Arguments& arguments, unsigned cores, bool exact) {
  const Request& request = cell.request;
  uniq::Options stored = request.options;
  if (arguments.has("--axis") && !stored.axis) return false;
  const std::size_t rank =
      stored.axis ? std::max(*stored.axis + 1, cell.workload.columns > 0 ? 2 : 1) : 1;
  uniq::Options asked = read_options(arguments, stored, cell.workload.dtype, rank);
  for (uniq::Options* options : {&stored, &asked}) {
    if (options->threads == 0) options->threads = cores;
    if (kind_of(cell.workload.dtype) != Kind::floating) options->nan = {};
  }
  if ((arguments.has("--residency") &&
       arguments.named<uniq::Memory>("--residency") != request.residency) ||
      (arguments.has("--allocation") &&
       arguments.named<AllocationMode>("--allocation") != request.allocation)) {
    return false;
  }
  return exact ? stored == asked : stored.order == asked.order && stored.threads == asked.threads;
}

std::vector<Contest> asked_contests(const StoredRun& run, const Arguments& arguments,
                                    std::vector<std::string>& notes) {
  const auto matching = [&](bool exact) {
    std::vector<Contest> contests = contests_of(run.cells);
    std::erase_if(contests, [&](const Contest& contest) {
      return !is_asked_for(*contest.cells.front(), arguments, cores_of(run), exact);
    });
    return contests;
  };
  std::vector<Contest> contests = matching(/*exact=*/true);
  const bool only_preset = arguments.has("--like") && !arguments.has("--outputs") &&
                           !arguments.has("--nan") && !arguments.has("--index-type") &&
                           !arguments.has("--axis") && !arguments.has("--padded");
  if (contests.empty() && only_preset) {
    contests = matching(/*exact=*/false);
    notes.push_back(fmt::format("the run has {}'s order, but other outputs, indices or NaN rules",
                                arguments.text("--like")));
  }
  if (!contests.empty()) return contests;
  std::set<std::string> requests;
  for (const Cell& cell : run.cells) requests.insert("'" + label_of(cell.request) + "'");
  throw InputError(fmt::format("{} has no cell with that request. It has {}", run.folder.string(),
                               joined({requests.begin(), requests.end()})));
}

std::set<std::string> asked_backends(const StoredRun& run, const Arguments& arguments) {
  std::set<std::string> stored;
  for (const Cell& cell : run.cells) stored.insert(cell.backend);
  const std::vector<std::string> all(stored.begin(), stored.end());
  if (arguments.has("--framework") && !stored.contains(arguments.text("--framework"))) {
    throw InputError(fmt::format("--framework: the run has no '{}'; {}",
                                 arguments.text("--framework"),
                                 suggest(arguments.text("--framework"), all)));
  }
  const auto chosen = arguments.chosen_backends(all);
  return {chosen.begin(), chosen.end()};
}

/// What the flags leave open stays as it was when the run was measured.
void add_stored_wishes(Wishes& wishes, const StoredRun& run, const Arguments& arguments) {
  Wishes stored = stored_wishes(run);
  if (!arguments.has("--max-memory")) wishes.max_memory = stored.max_memory;
  if (!arguments.has("--like") && !arguments.has("--framework") && !stored.frameworks.empty()) {
    wishes.frameworks = std::move(stored.frameworks);
  }
  wishes.backends = asked_backends(run, arguments);
  if (!arguments.has("--backend") && !stored.backends.empty()) {
    wishes.backends = std::move(stored.backends);
  }
}

void note_framework(Advice& advice, const Wishes& wishes, const Arguments& arguments) {
  const auto& decisions = advice.recommendation.decisions;
  const auto measured = std::ranges::find_if(decisions, &Decision::framework);
  const auto has_framework = [&](const Omission& omission) {
    return !wishes.frameworks.empty() &&
           std::ranges::count(omission.backends, wishes.frameworks[0]) > 0;
  };
  if (measured == decisions.end()) {
    advice.notes.push_back(std::ranges::any_of(advice.recommendation.omissions, has_framework)
                               ? fmt::format("{} has no time here, for the reason under 'Left out'",
                                             wishes.frameworks[0])
                               : "your framework has no time here; --framework names its backend");
  } else if (arguments.has("--like") && !arguments.has("--framework") &&
             !measured->framework->backend.starts_with(arguments.text("--like"))) {
    advice.notes.push_back(fmt::format("{} stands in for {}, whose method it has",
                                       measured->framework->backend, arguments.text("--like")));
  } else if (measured->framework->backend != wishes.frameworks[0]) {
    advice.notes.push_back(fmt::format(
        "the gain is over {}, as {} has no time here; --like or --framework names another",
        measured->framework->backend, wishes.frameworks[0]));
  }
}

void check_policy_path(const Arguments& arguments) {
  const fs::path path = arguments.text("--policy-out");
  std::vector<fs::path> kept(arguments.values.at("--input").begin(),
                             arguments.values.at("--input").end());
  for (const char* flag : {"RUN_DIR", "--out"}) {
    for (const char* name : {manifest_file, journal_file}) {
      if (arguments.has(flag)) kept.push_back(fs::path(arguments.text(flag)) / name);
    }
  }
  for (const fs::path& other : kept) {
    if (fs::weakly_canonical(path) == fs::weakly_canonical(other)) {
      throw InputError(fmt::format("--policy-out would replace {}", other.string()));
    }
  }
  if (fs::is_directory(path)) {
    throw InputError(fmt::format("--policy-out: {} is a folder", path.string()));
  }
  if (path.has_parent_path()) make_folder(path.parent_path());
}

void add_policy(Advice& advice, const StoredRun& run, const std::string& path) {
  std::vector<std::string> in_library;
  for (const uniq::Backend& backend : uniq::backends()) {
    if (backend.device == uniq::Device::cpu) in_library.emplace_back(backend.name);
  }
  advice.policy = fit_policy(advice.recommendation.decisions, in_library, cores_of(run));
  if (!advice.policy) return;
  advice.policy_path = path;
  const std::string text =
      policy_file(*advice.policy,
                  fmt::format("From {}, on {}: {}.", text_at(*run.manifest, "/config/name"),
                              text_at(*run.manifest, "/started").substr(0, 10), advice.machine));
  write_file(path, {bytes_of(text)});
  if (std::ranges::count(in_library, advice.recommendation.winner()) == 0) {
    advice.notes.push_back(
        fmt::format("the policy cannot name {}, which is no CPU backend of the library",
                    advice.recommendation.winner()));
  }
}

void check_source(const Arguments& arguments) {
  if (arguments.has("RUN_DIR") == arguments.has("--input")) {
    throw InputError("give either a stored run or --input; see --help");
  }
  if (arguments.has("--input")) return;
  if (fs::is_regular_file(arguments.text("RUN_DIR"))) {
    throw InputError(arguments.text("RUN_DIR") +
                     " is a file; to measure its keys, give it as --input");
  }
  for (const Parameter& parameter : input_parameters()) {
    if (arguments.has(parameter.name)) {
      throw InputError(parameter.name + " goes with --input, and not with a stored run");
    }
  }
}

int run_recommend(const Arguments& arguments) {
  check_source(arguments);
  const auto format = arguments.format<AdviceFormat>();
  if (arguments.has("--policy-out")) check_policy_path(arguments);
  Wishes wishes = read_wishes(arguments);
  const bool measures = arguments.has("--input");
  const StoredRun run =
      read_run(measures ? measure_input(arguments, wishes) : fs::path(arguments.text("RUN_DIR")));
  Advice advice{{}, describe_machine(*run.manifest), run.folder.string()};
  if (!run.unfinished.empty()) advice.notes.push_back(run.unfinished);
  if (!measures) add_stored_wishes(wishes, run, arguments);
  advice.recommendation = recommend(
      run.cells, measures ? contests_of(run.cells) : asked_contests(run, arguments, advice.notes),
      wishes);
  const bool decided = !advice.recommendation.decisions.empty();
  if (decided) note_framework(advice, wishes, arguments);
  if (measures) write_file(run.folder / page_file, {bytes_of(run_page(run, advice))});
  if (arguments.has("--policy-out")) add_policy(advice, run, arguments.text("--policy-out"));

  fmt::print("{}", format == AdviceFormat::json ? advice_json(advice)
                                                : advice_text(advice, Palette::of(stdout)));
  flush_output();
  if (measures) {
    fmt::print(stderr, "\nThe page is {}\n", printable((run.folder / page_file).string()));
  }
  const bool lacks_policy = arguments.has("--policy-out") && !advice.policy;
  if (!decided) {
    complain("no backend can be recommended, for the reasons under 'Left out'");
  } else if (lacks_policy) {
    complain(
        "no policy was written: it needs the library's CPU backends, timed on flat numbers in host "
        "memory");
  }
  const auto is_failure = [](const Cell& cell) { return is_finding(cell.outcome.status); };
  if (measures && std::ranges::any_of(run.cells, is_failure)) return exit_finding;
  return decided && !lacks_policy ? exit_ok : exit_bad_input;
}

}  // namespace

Command recommend_command() {
  std::vector<Parameter> parameters = with_request_parameters(
      {{"RUN_DIR", "DIR", "A stored run. The request's flags then pick its cells"},
       {"--input", "FILE", std::string(key_file_help) + ". Several are a stream of calls", "",
        Parameter::Use::repeatable},
       backend_patterns(),
       {"--max-memory", "SIZE", "The most that a call may take above its keys, as in 512MiB"},
       {"--framework", "BACKEND", "What you use today (default: by --like, or else numpy)"},
       {"--policy-out", "FILE", "Write a rule that the library loads"},
       choice_of<uniq::Memory>(
           {"--residency", "WHERE", "Where the keys live: host (the default) or device"}),
       choice_of<AllocationMode>(
           {"--allocation", "MODE", "included, or reused (the default for a stream)"})},
      "inverse,counts");
  std::ranges::copy(input_parameters(), std::back_inserter(parameters));
  return {"recommend", "Say which backend to use, from a file of keys or a stored run",
          "Example: uniqbench recommend --input clicks.csv --column user_id --like torch",
          with_format_parameters<AdviceFormat>(std::move(parameters)), run_recommend};
}

}  // namespace uniqbench

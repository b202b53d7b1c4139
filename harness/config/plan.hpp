// A config after checking, with its sweeps expanded to scenarios. docs/configs.md describes the
// file.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "model/call_settings.hpp"
#include "model/heap.hpp"
#include "model/manifest.hpp"
#include "workload/spec.hpp"

namespace uniqbench {

/// One workload with one set of call settings. Output for users calls this a workload too. Its
/// cells, one for each backend, are measured and stored together.
struct Scenario {
  Workload workload;
  CallSettings settings;
  /// The backends that the sweeps with this scenario ask for. Empty means all.
  std::vector<std::string> backends{};

  std::string id() const { return workload_id(workload) + id_suffix(settings); }
  bool asks_for(const std::string& backend) const {
    return backends.empty() || std::ranges::count(backends, backend) > 0;
  }
};

/// Whether each round starts new workers, or a backend keeps its worker.
enum class WorkerLife : std::uint8_t { fresh, kept };
template <>
inline constexpr std::array names<WorkerLife>{"fresh", "kept"};

/// In a race, backends that fall far behind the fastest are stopped early. Only `recommend` races.
struct Race {
  std::string framework;         ///< This backend is never stopped.
  std::uint64_t max_memory = 0;  ///< A backend that takes more cannot lead. 0 means no limit.
  bool framework_may_win = true;
};

/// How the scenarios are measured.
struct Method {
  std::size_t rounds = 5;
  double round_seconds = 0.02;
  double timeout_seconds = 120;
  std::uint64_t memory_limit = 0;  ///< In bytes. 0 means whatever is available.
  WorkerLife workers = WorkerLife::fresh;
  Heap heap = Heap::warm;
  std::optional<Race> race{};
};

struct Plan {
  std::string name;
  std::uint64_t seed = 1;
  Method method;
  std::vector<std::string> backends;
  std::vector<Scenario> scenarios;  ///< Without repeats, even if several sweeps name one.
  ResolvedConfig config;            ///< What a run of this plan records in its manifest.
};

/// The config to record for a plan that was made from flags, and whose workloads are all key files.
ResolvedConfig config_of_key_files(const Plan& plan);

/// Checks the whole config, and the headers of the files that it names. Throws InputError.
/// `own_backends` are the user's plugins and functions. They must be among `known_backends`, and
/// are added to every sweep.
Plan load_plan(const std::filesystem::path& config, const std::vector<std::string>& known_backends,
               const std::vector<std::string>& own_backends = {});

/// The names that match any pattern, in their own order. Throws InputError for a pattern that
/// matches none.
std::vector<std::string> match_backends(const std::vector<std::string>& patterns,
                                        const std::vector<std::string>& names);

}  // namespace uniqbench

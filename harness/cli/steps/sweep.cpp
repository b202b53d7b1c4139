#include "cli/steps/sweep.hpp"

#include <algorithm>

#include "cli/steps/records.hpp"
#include "common/quantile.hpp"
#include "measure/estimate.hpp"
#include "measure/rounds.hpp"
#include "report/progress.hpp"
#include "workload/files/unpack.hpp"
#include "workload/generated/generate.hpp"
#include "workload/load.hpp"
#include "workload/streams.hpp"

namespace uniqbench {
namespace {

/// Calibrating the forecast takes about a second.
constexpr double worth_calibrating_seconds = 30;

class Sweep {
 public:
  Sweep(const Plan& plan, const Abilities& abilities)
      : plan_(plan), abilities_(abilities), rounds_(plan, abilities) {}

  std::vector<Cell> measure(const Step& step, Progress& progress) {
    if (runnable_backends(plan_, abilities_, step).empty()) {
      return skipped(step, why_not_loadable(step.workload));
    }
    try {
      load_keys(step.workload);
    } catch (const CellFailure& failure) {
      return skipped(step, failure);
    }
    Judge judge(keys_, step.request);
    const Measurements measured =
        rounds_.run(step, judge, [&](double share) { progress.update(share); });

    const WorkloadRecord record = record_of(step.workload, keys_, judge);
    std::vector<Cell> cells;
    for (std::size_t i = 0; i < plan_.backends.size(); ++i) {
      cells.push_back({plan_.backends[i], record, step.request, measured.backends[i]});
      if (measured.floor.status == Status::ok) {
        cells.back().floor_ns = median(measured.floor.samples_ns);
      }
      cells.back().bandwidth_share = bandwidth_share(cells.back(), judge);
    }
    return cells;
  }

 private:
  std::optional<double> bandwidth_share(const Cell& cell, const Judge& judge) const {
    if (cell.outcome.status != Status::ok || cell.request.residency != uniq::Memory::device ||
        abilities_.find(cell.backend).device != uniq::Device::cuda ||
        abilities_.gpu.bytes_per_second <= 0) {
      return std::nullopt;
    }
    return judge.mean_bytes() * 1e9 / median(cell.outcome.samples_ns) /
           abilities_.gpu.bytes_per_second;
  }

  /// The requests on one workload follow each other, and share its keys.
  void load_keys(const Workload& workload) {
    const std::string id = workload_id(workload);
    if (id == keys_id_) return;
    keys_id_.clear();
    keys_ = {};
    keys_ = load(workload, plan_.seed);
    keys_id_ = id;
  }

  std::vector<Cell> skipped(const Step& step, const std::optional<CellFailure>& of_workload) const {
    std::vector<Cell> cells;
    for (const std::string& backend : plan_.backends) {
      const auto failure = of_workload ? of_workload : why_not_runnable(abilities_, backend, step);
      if (failure) {
        cells.push_back({backend, record_of(step.workload), step.request, Outcome::of(*failure)});
      }
    }
    return cells;
  }

  const Plan& plan_;
  const Abilities& abilities_;
  Rounds rounds_;
  Inputs keys_;
  std::string keys_id_;
};

}  // namespace

RunSetup setup_of(const Plan& plan, const Abilities& abilities) {
  RunSetup setup{plan.resolved_json,
                 plan.backends,
                 "",
                 generator_version,
                 {},
                 abilities.gpu,
                 abilities.peer_versions(plan.backends),
                 plan.steps.size()};
  for (const Step& step : plan.steps) {
    const std::string id = workload_id(step.workload);
    if (setup.input_hashes.contains(id)) continue;
    if (const auto* file = std::get_if<KeyFile>(&step.workload)) {
      for (const fs::path& path : file->paths) {
        setup.input_hashes[id] += file_hash(open_plain(path).path);
      }
    }
    if (const auto* stream = std::get_if<RealStream>(&step.workload);
        stream != nullptr && !why_missing(*stream)) {
      setup.input_hashes[id] = file_hash(stream_path(*stream));
    }
  }
  return setup;
}

fs::path run_folder_for(const Arguments& arguments, const Plan& plan) {
  return arguments.has("--out") ? fs::path(arguments.text("--out"))
                                : create_run_folder(default_run_parent, plan.name);
}

void run_sweep(const Plan& plan, const Abilities& abilities, RunFolder& folder,
               const std::function<std::string(const Cell&)>& repeat) {
  TimeEstimate estimate(plan, abilities);
  const auto is_long = [&](const Step& step) {
    return estimate.seconds(step) > worth_calibrating_seconds;
  };
  if (std::ranges::any_of(plan.steps, is_long)) estimate.calibrate();
  std::vector<double> expected;
  expected.reserve(plan.steps.size());
  for (const Step& step : plan.steps) {
    expected.push_back(folder.had(step.id()) ? 0 : estimate.seconds(step));
  }

  Progress progress(std::move(expected));
  Sweep sweep(plan, abilities);
  for (std::size_t i = 0; i < plan.steps.size(); ++i) {
    const Step& step = plan.steps[i];
    if (folder.had(step.id())) continue;
    progress.begin(i, step.id());
    std::vector<Cell> cells = sweep.measure(step, progress);
    for (Cell& cell : cells) {
      if (is_finding(cell.outcome.status)) cell.repeat = repeat(cell);
    }
    abilities.require_same_files();
    folder.append(cells);
  }
}

}  // namespace uniqbench

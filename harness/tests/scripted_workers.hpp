// Workers that run nothing and give scripted times, so that the engine can be tested in this
// process.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "engine/worker.hpp"

namespace uniqbench {

/// How one backend behaves.
struct Script {
  /// The time of a call, in the backend's first worker, its second, and so on. The last one
  /// repeats.
  std::vector<double> ns{1000};
  std::uint64_t peak_bytes = 0;
  /// The check that finds a wrong answer, counted from 1 over all its workers. 0 is none.
  std::size_t wrong_at_check = 0;
  bool declines = false;
};

/// What the engine has asked of one backend.
struct Usage {
  std::vector<std::uint64_t> hash_seeds{};  ///< One for each worker that has loaded it.
  std::size_t checks = 0;
  std::size_t timings = 0;
  std::set<std::string> timed_beside{};  ///< The backends that were loaded during its timings.
};

/// A backend is known by its worker's program followed by its own name, as in "old/" and "auto".
struct ScriptedWorkers {
  std::map<std::string, Script> scripts{};
  std::map<std::string, Usage> usage{};
  std::vector<std::string> timed{};  ///< The backend of each timing, in order.
  std::map<const Worker*, std::string> loaded{};

  /// The engine uses the workers of different backends from several threads.
  static inline std::mutex mutex;

  StartWorker starter();
};

class ScriptedWorker final : public Worker {
 public:
  ScriptedWorker(ScriptedWorkers& all, std::string program, std::uint64_t hash_seed)
      : all_(all), program_(std::move(program)), hash_seed_(hash_seed) {}
  ScriptedWorker(const ScriptedWorker&) = delete;
  ScriptedWorker& operator=(const ScriptedWorker&) = delete;
  ~ScriptedWorker() override {
    const std::scoped_lock lock(ScriptedWorkers::mutex);
    all_.loaded.erase(this);
  }

  void load(const std::string& backend, const AnswerChecker& /*checker*/, Heap /*heap*/) override {
    if (std::exchange(name_, program_ + backend) != program_ + backend) {
      usage().hash_seeds.push_back(hash_seed_);
    }
    if (script().declines) throw CellFailure(Status::unsupported, "it declines");
    const std::scoped_lock lock(ScriptedWorkers::mutex);
    all_.loaded[this] = name_;
  }
  void load_floor(const AnswerChecker& checker, Heap heap) override {
    program_.clear();
    load("floor", checker, heap);
  }
  void unload() override {}

  void check(AnswerChecker& /*checker*/, const message::Answer& /*request*/,
             std::string_view when) override {
    if (++usage().checks == script().wrong_at_check) {
      throw CellFailure(Status::wrong, std::string("wrong").append(when));
    }
  }

  pid_t process_id() const override { return 0; }

  Timing time(double /*seconds*/, std::size_t /*flush_bytes*/) override {
    ++usage().timings;
    all_.timed.push_back(name_);
    for (const auto& [worker, name] : all_.loaded) usage().timed_beside.insert(name);
    return {ns()};
  }
  CallTimes time_each_call(double /*seconds*/) override { return {ns(), ns()}; }

  void measure_memory(Outcome& outcome, std::size_t /*calls*/) override {
    outcome.memory.peak_bytes = script().peak_bytes;
  }
  std::optional<double> time_one_call(Outcome& outcome, std::optional<double> limit_ns) override {
    measure_memory(outcome, 1);
    return limit_ns && ns() > *limit_ns ? std::nullopt : std::optional(ns());
  }

 private:
  Script& script() {
    const std::scoped_lock lock(ScriptedWorkers::mutex);
    return all_.scripts[name_];
  }
  Usage& usage() {
    const std::scoped_lock lock(ScriptedWorkers::mutex);
    return all_.usage[name_];
  }
  double ns() {
    return script().ns.at(std::min(usage().hash_seeds.size(), script().ns.size()) - 1);
  }

  ScriptedWorkers& all_;
  std::string program_;
  std::uint64_t hash_seed_;
  std::string name_;
};

inline StartWorker ScriptedWorkers::starter() {
  return [this](const WorkerCommand& command, const Limits& /*limits*/, std::uint64_t hash_seed) {
    return std::make_unique<ScriptedWorker>(*this, command.program, hash_seed);
  };
}

}  // namespace uniqbench

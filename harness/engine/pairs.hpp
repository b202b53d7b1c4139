// One round of `ab`: a cell is measured in two processes that are alive together and take turns.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "engine/rounds.hpp"

namespace uniqbench {

/// A value for the baseline, and then one for the candidate.
template <class T>
using Sides = std::array<T, 2>;

/// The measurements of one cell on one side: a time and a peak of memory for each round.
struct PairedSamples {
  Outcome outcome{};
  std::vector<double> peaks{};  ///< Fewer than the rounds if its memory could not be measured.

  bool has_all_peaks() const { return !peaks.empty() && peaks.size() == outcome.samples_ns.size(); }
};

class Pairs {
 public:
  Pairs(const Plan& plan, const Sides<Capabilities>& capabilities, StartWorker start_worker)
      : plan_(plan), capabilities_(capabilities), start_worker_(std::move(start_worker)) {}

  /// Adds a round to each side that is ok. A failure replaces all that its side has measured.
  void add_round(const std::string& backend, const Scenario& scenario, AnswerChecker& checker,
                 Sides<PairedSamples>& samples);

 private:
  /// Workers that are slow to start are kept for other cells, but never give one cell two rounds.
  /// One process can be a little faster than another for its whole life, through the layout of its
  /// memory. Rounds from the same two processes would show that as a change.
  struct WorkerPair {
    Sides<std::unique_ptr<Worker>> workers;
    std::set<std::string> served;
  };

  const Plan& plan_;
  const Sides<Capabilities>& capabilities_;
  StartWorker start_worker_;
  std::map<WorkerKey, WorkerPair> pairs_;
};

/// The side that goes first in a round. Of every two rounds, each side goes first in one, and the
/// seed decides in which.
std::size_t first_side(std::uint64_t seed, const std::string& cell, std::size_t round);

}  // namespace uniqbench

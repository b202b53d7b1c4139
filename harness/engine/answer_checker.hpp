// Checking a worker's answers against the oracle's, in the parent process.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "model/inputs.hpp"
#include "oracle/reference.hpp"
#include "os/shared_memory.hpp"
#include "worker/shared_outputs.hpp"

namespace uniqbench {

/// It holds the right answers, which no worker can reach, and the shared memory through which a
/// worker gets the inputs and returns its outputs.
class AnswerChecker {
 public:
  /// `inputs` must outlive it.
  AnswerChecker(const Inputs& inputs, const CallSettings& settings);

  const Task& task() const { return task_; }
  std::vector<int> shared_files() const {
    return {inputs_file_.get(), outputs_file_.get(), directory_file_.get()};
  }
  const Reference& reference(std::size_t input) const { return references_.at(input); }
  // These two are for the first input.
  std::size_t groups() const { return references_.front().counts.size(); }
  std::size_t output_bytes() const;

  /// The bytes that a call reads and writes, as a mean over the inputs.
  double mean_bytes() const;

  /// Fills the outputs, and the guard bytes round them, with one byte value. The value changes each
  /// time, so an output that the backend never writes cannot look right twice.
  void poison();

  /// The first fault in the answers written since `poison`.
  std::optional<std::string> find_fault() const;

 private:
  std::optional<std::string> find_fault(std::size_t input) const;

  const Inputs& inputs_;
  Task task_;
  std::vector<Reference> references_;
  std::vector<OutputSizes> sizes_;
  SharedOutputs layout_;
  Descriptor inputs_file_;
  Descriptor directory_file_;
  Descriptor outputs_file_;
  Mapping outputs_;
  std::byte poison_{0x5a};
};

}  // namespace uniqbench

// Checking a worker's answers against the oracle's, in the parent process.
#pragma once

#include <cstddef>
#include <memory>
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

  /// A checker with the same inputs and answers, and its own memory for a worker's outputs.
  AnswerChecker another() const { return AnswerChecker(problem_); }

  const Task& task() const { return problem_->task; }
  std::vector<int> shared_files() const {
    return {problem_->inputs_file.get(), outputs_file_.get(), problem_->directory_file.get()};
  }
  const Reference& reference(std::size_t input) const { return problem_->references.at(input); }
  // These two are for the first input.
  std::size_t groups() const { return reference(0).counts.size(); }
  std::size_t output_bytes() const;

  /// The bytes that a call reads and writes, as a mean over the inputs.
  double mean_bytes() const;

  /// Fills the outputs of the first `inputs` inputs, and the guard bytes round them, with one byte
  /// value. The value changes each time, so an output that the backend never writes cannot look
  /// right twice.
  void poison(std::size_t inputs);

  /// The first fault in the answers for the inputs that `poison` prepared.
  std::optional<std::string> find_fault() const;

 private:
  /// The inputs and their right answers, which never change.
  struct Problem {
    Problem(const Inputs& keys, const CallSettings& settings);

    const Inputs& inputs;
    Task task;
    std::vector<Reference> references;
    std::vector<OutputSizes> sizes;
    SharedOutputs layout;
    Descriptor inputs_file;
    Descriptor directory_file;
  };

  explicit AnswerChecker(std::shared_ptr<const Problem> problem);
  std::optional<std::string> find_fault(std::size_t input) const;

  std::shared_ptr<const Problem> problem_;
  Descriptor outputs_file_;
  Mapping outputs_;
  std::byte poison_{0x5a};
  std::size_t poisoned_inputs_ = 0;
};

}  // namespace uniqbench

#include "engine/answer_checker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "model/blocks.hpp"

namespace uniqbench {
namespace {

std::vector<Reference> references_for(const Inputs& inputs, const uniq::Options& options) {
  std::vector<Reference> references;
  references.reserve(inputs.count());
  for (std::size_t i = 0; i < inputs.count(); ++i) {
    references.push_back(compute_reference(inputs[i], options));
  }
  return references;
}

Descriptor share_directory(const std::vector<InputRange>& places) {
  const auto words = to_directory(places);
  return share_read_only(std::as_bytes(std::span(words)));
}

}  // namespace

AnswerChecker::Problem::Problem(const Inputs& keys, const CallSettings& settings)
    : inputs(keys),
      task{keys.dtype, keys.ranges, settings, keys.is_stream},
      references(references_for(keys, settings.options)),
      layout(task, keys.bytes),
      inputs_file(share_read_only(keys.bytes)),
      directory_file(share_directory(keys.ranges)) {
  for (std::size_t i = 0; i < keys.count(); ++i) {
    sizes.push_back(output_sizes(keys[i], settings.options, references[i]));
  }
}

AnswerChecker::AnswerChecker(const Inputs& inputs, const CallSettings& settings)
    : AnswerChecker(std::make_shared<const Problem>(inputs, settings)) {}

AnswerChecker::AnswerChecker(std::shared_ptr<const Problem> problem)
    : problem_(std::move(problem)),
      outputs_file_(share_writable(problem_->layout.bytes())),
      outputs_(outputs_file_, /*writable=*/true) {}

std::size_t AnswerChecker::output_bytes() const {
  return std::reduce(problem_->sizes.front().begin(), problem_->sizes.front().end());
}

double AnswerChecker::mean_bytes() const {
  std::size_t bytes = problem_->inputs.bytes.size();
  for (const OutputSizes& sizes : problem_->sizes) {
    bytes = std::accumulate(sizes.begin(), sizes.end(), bytes);
  }
  return static_cast<double>(bytes) / static_cast<double>(problem_->inputs.count());
}

void AnswerChecker::poison(std::size_t inputs) {
  poison_ = ~poison_;
  poisoned_inputs_ = inputs;
  std::byte* shared_outputs = outputs_.bytes().data();
  for (std::size_t input = 0; input < inputs; ++input) {
    std::fill_n(shared_outputs + problem_->layout.header_at(input), sizeof(AnswerHeader), poison_);
    for (const uniq::Output output : problem_->layout.outputs()) {
      const std::size_t bytes = problem_->sizes[input].at(index_of(output));
      std::byte* guarded = shared_outputs + problem_->layout.output_at(input, output) - guard_bytes;
      // The block is counted in words, so that the outputs of a million keys need no other thread.
      const std::size_t size = bytes + 2 * guard_bytes;
      for_each_block((size + 7) / 8, [&](std::size_t begin, std::size_t end) {
        std::fill(guarded + 8 * begin, guarded + std::min(8 * end, size), poison_);
      });
    }
  }
}

std::optional<std::string> AnswerChecker::find_fault() const {
  for (std::size_t input = 0; input < poisoned_inputs_; ++input) {
    if (const auto fault = find_fault(input)) {
      return in_input(*fault, input, problem_->inputs.count());
    }
  }
  return std::nullopt;
}

std::optional<std::string> AnswerChecker::find_fault(std::size_t input) const {
  const std::span<const std::byte> shared_outputs = outputs_.bytes();
  AnswerHeader header{};
  std::memcpy(&header, &shared_outputs[problem_->layout.header_at(input)], sizeof header);
  const Reference& reference = problem_->references[input];

  Answer answer{header.groups};
  for (const uniq::Output output : problem_->layout.outputs()) {
    const auto which = index_of(output);
    const std::size_t bytes = std::min(header.bytes.at(which), problem_->layout.room(output));
    answer.outputs.at(which) =
        shared_outputs.subspan(problem_->layout.output_at(input, output), bytes);
  }
  if (auto mismatch = find_mismatch(problem_->inputs[input], problem_->task.settings.options,
                                    reference, answer)) {
    return mismatch;
  }

  for (const uniq::Output output : problem_->layout.outputs()) {
    const auto start = static_cast<std::ptrdiff_t>(problem_->layout.output_at(input, output));
    const auto bytes = static_cast<std::ptrdiff_t>(problem_->sizes[input].at(index_of(output)));
    for (std::ptrdiff_t distance = 0; distance < std::ptrdiff_t{guard_bytes}; ++distance) {
      for (const std::ptrdiff_t at : {bytes + distance, -1 - distance}) {
        if (shared_outputs[start + at] == poison_) continue;
        return fmt::format("{}: wrote {} at byte {} of {}: expected the guard {:#04x}, got {:#04x}",
                           name_of(output), at < 0 ? "before the start" : "past the end", at, bytes,
                           std::to_integer<int>(poison_),
                           std::to_integer<int>(shared_outputs[start + at]));
      }
    }
  }
  return std::nullopt;
}

}  // namespace uniqbench

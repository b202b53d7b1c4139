#include "measure/judge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace uniqbench {
namespace {

std::vector<Reference> references_for(const Inputs& inputs, const uniq::Options& options) {
  std::vector<Reference> references;
  references.reserve(inputs.count);
  for (std::size_t i = 0; i < inputs.count; ++i) {
    references.push_back(compute_reference(inputs[i], options.order, options.nan));
  }
  return references;
}

}  // namespace

Judge::Judge(const Inputs& inputs, const Request& request)
    : inputs_(inputs),
      task_{inputs.dtype, inputs.size, inputs.count, request},
      references_(references_for(inputs, request.options)),
      layout_(task_),
      inputs_file_(share_read_only(inputs.bytes)),
      sheet_file_(share_writable(layout_.bytes())),
      sheet_(sheet_file_, /*writable=*/true) {}

void Judge::poison() {
  poison_ = ~poison_;
  std::byte* sheet = sheet_.bytes().data();
  for (std::size_t input = 0; input < task_.inputs; ++input) {
    std::fill_n(sheet + layout_.header_at(input), sizeof(AnswerHeader), poison_);
    for (const uniq::Output output : all_values<uniq::Output>()) {
      const std::size_t bytes = task_.bytes_of(output, references_[input].counts.size());
      std::fill_n(sheet + layout_.output_at(input, output) - guard_bytes, bytes + 2 * guard_bytes,
                  poison_);
    }
  }
}

std::optional<std::string> Judge::find_fault() const {
  for (std::size_t input = 0; input < task_.inputs; ++input) {
    if (const auto fault = find_fault(input)) return in_input(*fault, input, task_.inputs);
  }
  return std::nullopt;
}

std::optional<std::string> Judge::find_fault(std::size_t input) const {
  const std::span<const std::byte> sheet = sheet_.bytes();
  AnswerHeader header{};
  std::memcpy(&header, &sheet[layout_.header_at(input)], sizeof header);
  const Reference& reference = references_[input];

  Answer answer{header.groups};
  for (const uniq::Output output : all_values<uniq::Output>()) {
    const auto which = static_cast<std::size_t>(output);
    const std::size_t bytes = std::min(header.bytes.at(which), task_.bytes_of(output, task_.size));
    answer.outputs.at(which) = sheet.subspan(layout_.output_at(input, output), bytes);
  }
  if (auto mismatch = find_mismatch(inputs_[input], task_.request.options, reference, answer)) {
    return mismatch;
  }

  for (const uniq::Output output : all_values<uniq::Output>()) {
    const auto start = static_cast<std::ptrdiff_t>(layout_.output_at(input, output));
    const auto bytes = static_cast<std::ptrdiff_t>(task_.bytes_of(output, reference.counts.size()));
    for (std::ptrdiff_t distance = 0; distance < std::ptrdiff_t{guard_bytes}; ++distance) {
      for (const std::ptrdiff_t at : {bytes + distance, -1 - distance}) {
        if (sheet[start + at] == poison_) continue;
        return fmt::format("{}: wrote {} at byte {} of {}: expected the guard {:#04x}, got {:#04x}",
                           name_of(output), at < 0 ? "before the start" : "past the end", at, bytes,
                           std::to_integer<int>(poison_), std::to_integer<int>(sheet[start + at]));
      }
    }
  }
  return std::nullopt;
}

std::string in_input(const std::string& fault, std::size_t input, std::size_t inputs) {
  return inputs == 1 ? fault : fmt::format("{} (input {} of {})", fault, input + 1, inputs);
}

}  // namespace uniqbench

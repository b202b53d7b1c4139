#include "model/task.hpp"

#include <algorithm>

namespace uniqbench {

std::size_t Task::calls_per_turn() const {
  const auto differs = [&](const InputRange& range) { return range.shape != ranges.front().shape; };
  return is_stream || std::ranges::any_of(ranges, differs) ? ranges.size() : 1;
}

std::vector<std::uint64_t> to_directory(const std::vector<InputRange>& ranges) {
  std::vector<std::uint64_t> words;
  for (const InputRange& range : ranges) {
    words.insert(words.end(), {range.begin, range.bytes});
    words.insert(words.end(), range.shape.begin(), range.shape.end());
  }
  return words;
}

std::vector<InputRange> from_directory(std::span<const std::byte> directory, std::size_t inputs) {
  const Elements words{uniq::DType::uint64, directory};
  const std::size_t stride = words.size() / inputs;
  std::vector<InputRange> ranges;
  for (std::size_t at = 0; at < inputs * stride; at += stride) {
    InputRange& range = ranges.emplace_back(InputRange{words.bits(at), words.bits(at + 1)});
    for (std::size_t i = 2; i < stride; ++i) range.shape.push_back(words.bits(at + i));
  }
  return ranges;
}

}  // namespace uniqbench

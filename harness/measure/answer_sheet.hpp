// The layout of the shared memory that a worker writes its checked answers to. For each input there
// is a header and then, for each output, a guard, room for n elements, and another guard.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "common/request.hpp"
#include "oracle/check.hpp"

namespace uniqbench {

/// What a worker is asked to do with shared inputs.
struct Task {
  uniq::DType dtype = uniq::DType::int64;
  std::size_t size = 0;
  std::size_t inputs = 0;
  Request request{};

  std::size_t input_bytes() const { return size * uniq::size_of(dtype); }

  std::size_t bytes_of(uniq::Output output, std::size_t groups) const {
    return output_bytes(output, dtype, request.options, size, groups);
  }
};

inline constexpr std::size_t guard_bytes = 64;

struct AnswerHeader {
  std::int64_t groups;
  std::array<std::uint64_t, 4> bytes;  ///< What the backend asked for, by uniq::Output.
};

class AnswerSheet {
 public:
  explicit AnswerSheet(const Task& task) : inputs_(task.inputs) {
    for (const uniq::Output output : all_values<uniq::Output>()) {
      const std::size_t room = task.bytes_of(output, task.size);
      offsets_.at(static_cast<std::size_t>(output)) = stride_ + guard_bytes;
      stride_ += (room + guard_bytes - 1) / guard_bytes * guard_bytes + 2 * guard_bytes;
    }
  }

  std::size_t bytes() const { return inputs_ * stride_; }
  std::size_t header_at(std::size_t input) const { return input * stride_; }
  std::size_t output_at(std::size_t input, uniq::Output output) const {
    return input * stride_ + offsets_.at(static_cast<std::size_t>(output));
  }

 private:
  std::size_t inputs_;
  std::size_t stride_ = guard_bytes;  // The header has as much room as a guard.
  std::array<std::size_t, 4> offsets_{};
};

}  // namespace uniqbench

#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>

#include "common/outcome.hpp"
#include "measure/answer_sheet.hpp"
#include "uniq/backend.hpp"

namespace uniqbench {

/// Calls a backend in a worker, as a user with the task's allocation and residency would.
class Caller {
 public:
  /// It copies `inputs` into ordinary memory, where a user's array would be. They must outlive it.
  /// A `stand_in` has its kernel called with the whole request, past the library's shared layers.
  Caller(const uniq::Backend& backend, bool stand_in, Task task, std::span<const std::byte> inputs);

  const Task& task() const { return task_; }

  /// One call on the next input in turn, with all that a user pays for: what is timed.
  void call();

  /// The same, but its outputs and scratch memory stay allocated until the next call.
  void call_and_hold();

  /// Calls on each input, with the outputs in the sheet. Throws CellFailure if an input changed.
  void answer(std::span<std::byte> sheet);

  /// The same through the path that is timed, with its own buffers and transfers. The outputs are
  /// copied to the sheet afterwards.
  void answer_as_timed(std::span<std::byte> sheet);

  // These two are for after `call_and_hold`.
  const uniq::Workspace& workspace() const { return buffers_->workspace; }
  /// The peak on the device, above the keys that lie there.
  std::size_t device_bytes() const;

 private:
  using Arrays = std::array<uniq::Allocation, uniq::output_count>;  ///< Indexed by uniq::Output.

  /// What is kept between calls when allocation is `reused`.
  struct Buffers {
    uniq::Workspace workspace;
    Arrays outputs;
    AnswerHeader written;
    // For a backend on the other side from the keys.
    uniq::Allocation moved_input;
    Arrays moved_outputs;
  };

  Buffers& begin_call();
  void end_call();
  const std::byte* input_for_backend(std::size_t input, Buffers& buffers) const;
  std::int64_t run(std::size_t input, const std::byte* given, const uniq::OutputViews& outputs,
                   uniq::Workspace& workspace) const;
  void answer_one(std::size_t input, std::span<std::byte> sheet);
  void check_unchanged(std::size_t input, const std::byte* given) const;

  uniq::Backend backend_;
  bool stand_in_;
  Task task_;
  AnswerSheet layout_;
  std::span<const std::byte> originals_;
  uniq::Allocation inputs_;
  std::optional<Buffers> buffers_;
  std::size_t next_input_ = 0;
};

}  // namespace uniqbench

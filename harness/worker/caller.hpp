// Calls a backend inside a worker, either to time it or to get an answer for checking.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "model/outcome.hpp"
#include "uniq/backend.hpp"
#include "worker/shared_outputs.hpp"

namespace uniqbench {

/// Calls a backend in a worker, as a user with the task's allocation and residency would.
class Caller {
 public:
  /// Copies `inputs` into ordinary memory, where a user's array would be. `inputs` must outlive the
  /// Caller. With `bare_kernel`, the backend's kernel is called directly, without the library's
  /// shared handling of rows, strings and so on.
  Caller(const uniq::Backend& backend, bool bare_kernel, Task task,
         std::span<const std::byte> inputs);

  const Task& task() const { return task_; }

  /// Calls the backend on the next input in rotation. This is what is timed, and it includes every
  /// cost that a user would pay, such as allocation.
  void call();

  /// The same, but its outputs and scratch memory stay allocated until the next call.
  void call_and_hold();

  /// Frees what earlier calls kept, and makes the first input the next.
  void rewind();

  /// Calls the backend on the first `inputs` inputs, and lets it write straight to
  /// `shared_outputs`. Throws CellFailure if the backend changed an input.
  void answer(std::span<std::byte> shared_outputs, std::size_t inputs);

  /// The same through the path that is timed, with its own buffers and transfers. The outputs are
  /// copied to the shared outputs afterwards.
  void answer_as_timed(std::span<std::byte> shared_outputs);

  std::size_t calls() const { return calls_; }
  /// Whether the calls since the last `rewind` have touched all the memory that a timed call uses.
  bool is_warm() const { return is_on_host() && calls_ >= task_.calls_per_turn(); }

  /// Overwrites the last call's outputs with junk, so that the next call cannot inherit them.
  void spoil_held_outputs();
  /// Whether there is one input, and exactly one call has been made since the outputs were spoiled.
  bool holds_fresh_answer() const;
  /// Copies that call's outputs. Throws CellFailure if the backend changed the input.
  void share_held_answer(std::span<std::byte> shared_outputs);

  // These two are valid after `call_and_hold`.
  const uniq::Workspace& workspace() const { return buffers_->workspace; }
  /// The peak of device memory, not counting keys that reside on the device.
  std::size_t device_bytes() const;

 private:
  using Arrays = std::array<uniq::Allocation, uniq::output_count>;  ///< Indexed by uniq::Output.

  /// What is kept between calls when allocation is `reused`.
  struct Buffers {
    uniq::Workspace workspace;
    Arrays outputs;
    AnswerHeader written;
    // Used if the backend runs on the device and the keys are on the host, or the reverse.
    uniq::Allocation moved_input;
    uniq::Allocation moved_segments;
    Arrays moved_outputs;
  };

  Buffers& begin_call();
  void end_call();
  const std::byte* for_backend(const std::byte* resident, std::size_t bytes,
                               uniq::Allocation& buffer) const;
  const std::byte* input_for_backend(std::size_t input, Buffers& buffers) const;
  std::int64_t run(std::size_t input, const std::byte* given, const uniq::OutputViews& outputs,
                   Buffers& buffers) const;
  bool is_on_host() const;
  void copy_held_outputs(std::size_t input, std::span<std::byte> shared_outputs) const;
  void answer_one(std::size_t input, std::span<std::byte> shared_outputs);
  void check_unchanged(std::size_t input, const std::byte* given) const;

  uniq::Backend backend_;
  bool bare_kernel_;
  Task task_;
  SharedOutputs slots_;
  std::span<const std::byte> originals_;
  uniq::Allocation inputs_;
  std::vector<uniq::Allocation>
      segments_;  ///< The offsets of each input, which lie beside its keys.
  std::optional<Buffers> buffers_;
  std::size_t next_input_ = 0;
  std::size_t calls_ = 0;  ///< Since `rewind`.
  std::optional<std::size_t> calls_when_spoiled_;
};

}  // namespace uniqbench

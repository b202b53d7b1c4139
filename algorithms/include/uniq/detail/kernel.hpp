// What a kernel sees. Like all of detail/, it is not installed, and any version may change it.
#pragma once

#include <cstddef>
#include <string_view>

#include "uniq/backend.hpp"

namespace uniq {

/// The arguments of `Backend::run`, checked, as a kernel receives them. The input is not empty.
struct Call {
  const InputView& input;
  const Options& options;
  const OutputViews& outputs;
  Workspace& workspace;
  Stream stream;
};

/// What a backend is made of.
struct core::Definition {
  std::string_view name;
  std::string_view description;
  Device device = Device::cpu;
  /// Writes the wanted outputs and returns the number of groups. Call it through `Backend::run`,
  /// which reduces rows and strings to integers, and itself does the padding and `consecutive`
  /// order. Null if this build lacks what the backend needs.
  std::size_t (*kernel)(const Call&) = nullptr;
  /// The backend's own limits, if it has any.
  Support (*limits)(const Request&) = nullptr;
  /// What to install if `kernel` is null. Empty means the CUDA toolkit.
  std::string_view needs{};
  /// Takes strings as they are, in place of `kernel` on their hashes.
  std::size_t (*string_kernel)(const Call&) = nullptr;

  /// It points here, so this must outlive it.
  Backend backend() const& { return Backend(*this); }
  Backend backend() const&& = delete;

  static const Definition& of(const Backend& backend) { return *backend.definition_; }
};

/// Of the values of `Output`.
inline constexpr std::size_t output_count = 5;

/// Uninitialised memory that a kernel outside the library borrows from its call's workspace. It is
/// aligned for any dtype, and must be destroyed before the call returns.
class ScratchBlock {
 public:
  /// Throws OutOfMemory.
  ScratchBlock(Workspace& workspace, Memory memory, std::size_t bytes);
  ScratchBlock(const ScratchBlock&) = delete;
  ScratchBlock& operator=(const ScratchBlock&) = delete;
  ~ScratchBlock();

  /// Never null.
  void* data() const { return data_; }

 private:
  core::Pool& pool_;
  void* data_;
};

}  // namespace uniq

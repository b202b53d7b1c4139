#pragma once

#include <cstddef>
#include <limits>
#include <memory>
#include <string_view>

namespace uniq {

namespace core {
class Pool;
}

/// A call's scratch memory, on the host and the device. Keep one between calls to save its
/// allocations and page faults. It never changes an answer, and serves one call at a time.
class Workspace {
 public:
  /// A call that needs more than `limit_bytes` throws OutOfMemory and leaves the workspace usable.
  explicit Workspace(std::size_t limit_bytes = std::numeric_limits<std::size_t>::max());
  Workspace(Workspace&&) noexcept;
  Workspace& operator=(Workspace&&) noexcept;
  ~Workspace();

  /// What it holds now.
  std::size_t bytes() const;
  /// The most that it has held at once.
  std::size_t peak_bytes() const;
  /// Which way its latest call went, for people to read. Empty if that backend has only one.
  std::string_view route() const;

 private:
  friend class core::Pool;
  std::unique_ptr<core::Pool> pool_;
};

}  // namespace uniq

#pragma once

#include <cstddef>
#include <limits>
#include <memory>
#include <string_view>

namespace uniq {

namespace detail {
struct CallState;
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

  /// The bytes that the workspace holds now.
  std::size_t bytes() const;
  /// The most bytes that the workspace has held at once.
  std::size_t peak_bytes() const;
  /// The name of the method that the latest call used, for people to read. It is empty if that
  /// backend has only one method.
  std::string_view route() const;

 private:
  friend struct detail::CallState;
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace uniq

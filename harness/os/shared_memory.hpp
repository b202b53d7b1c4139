// Shared memory that the parent passes to a worker as a file descriptor. It has no name in the file
// system, so nothing is left behind however the processes end.
#pragma once

#include <cstddef>
#include <span>
#include <utility>

#include "os/files.hpp"

namespace uniqbench {

/// A copy of the bytes, sealed so that a worker cannot change it.
Descriptor share_read_only(std::span<const std::byte> bytes);

/// Zeroed memory. Its size is sealed, because a worker that shrank it would crash the parent.
Descriptor share_writable(std::size_t bytes);

class Mapping {
 public:
  Mapping(const Descriptor& fd, bool writable);
  Mapping(Mapping&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
  Mapping& operator=(Mapping&&) = delete;
  ~Mapping();

  std::span<std::byte> bytes() const { return bytes_; }

 private:
  std::span<std::byte> bytes_;
};

}  // namespace uniqbench

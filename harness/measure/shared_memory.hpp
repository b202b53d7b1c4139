// Memory that a worker is handed as a file descriptor. It has no name, so nothing is left behind
// however the processes end.
#pragma once

#include <cstddef>
#include <span>

#include "common/files.hpp"

namespace uniqbench {

/// Sealed, so that a worker cannot change it.
Descriptor share_read_only(std::span<const std::byte> bytes);

/// Zeros. Its size is sealed, so that a worker cannot make the parent fault.
Descriptor share_writable(std::size_t bytes);

class Mapping {
 public:
  Mapping(const Descriptor& fd, bool writable);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  std::span<std::byte> bytes() const { return bytes_; }

 private:
  std::span<std::byte> bytes_;
};

}  // namespace uniqbench

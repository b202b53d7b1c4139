// Owned file descriptors, and reading, hashing and writing whole files.
#pragma once

#include <unistd.h>

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace uniqbench {

namespace fs = std::filesystem;

/// An owned file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() {
    if (fd_ >= 0) close(fd_);
  }

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_;
};

/// "what: " and the text of errno.
std::string with_errno(std::string_view what);

inline std::span<const std::byte> bytes_of(std::string_view text) {
  return std::as_bytes(std::span(text));
}

/// A user's file, read from its start. Every failure is an InputError that names the file.
class Reader {
 public:
  explicit Reader(const fs::path& path);
  Reader(fs::path name, Descriptor fd);

  /// Fills as much of `buffer` as the file has left, and returns how much that was.
  std::size_t read(std::span<std::byte> buffer);
  /// Only for a regular file.
  std::size_t size() const;

 private:
  fs::path path_;
  Descriptor fd_;
};

std::string read_file(const fs::path& path, std::size_t max_bytes = ~std::size_t{0});

/// XXH3-64, as 16 hexadecimal digits.
std::string file_hash(const fs::path& path);

/// An empty file in memory, and a path by which a child process can open it too.
struct MemoryFile {
  /// Throws EnvironmentError, which says that `what` cannot be held.
  explicit MemoryFile(const std::string& what);

  Descriptor descriptor;
  fs::path path;
};

// These throw EnvironmentError.
void flush_output();
void write_all(const Descriptor& fd, std::span<const std::byte> bytes, const fs::path& path);

}  // namespace uniqbench

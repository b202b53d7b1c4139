#include "os/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "text/errors.hpp"
#include "text/text.hpp"

namespace uniqbench {

std::string with_errno(std::string_view what) {
  return fmt::format("{}: {}", what, std::generic_category().message(errno));
}

Reader::Reader(const fs::path& path)
    : Reader(path, Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC))) {}

Reader::Reader(fs::path name, Descriptor fd) : path_(std::move(name)), fd_(std::move(fd)) {
  if (!fd_) throw InputError(with_errno(path_.string()));
}

std::size_t Reader::read(std::span<std::byte> buffer) {
  std::size_t filled = 0;
  while (filled < buffer.size()) {
    const ssize_t got = ::read(fd_.get(), buffer.data() + filled, buffer.size() - filled);
    if (got == 0) break;
    if (got < 0 && errno != EINTR) throw InputError(with_errno(path_.string()));
    if (got > 0) filled += static_cast<std::size_t>(got);
  }
  return filled;
}

std::size_t Reader::size() const {
  struct stat status{};
  if (fstat(fd_.get(), &status) != 0 || !S_ISREG(status.st_mode)) {
    throw InputError(path_.string() + ": not a regular file");
  }
  return static_cast<std::size_t>(status.st_size);
}

std::string read_file(const fs::path& path, std::size_t max_bytes) {
  Reader reader(path);
  std::string text;
  std::array<char, 1 << 16> chunk{};
  while (const std::size_t got = reader.read(std::as_writable_bytes(std::span(chunk)))) {
    text.append(chunk.data(), got);
    if (text.size() > max_bytes) {
      throw InputError(
          fmt::format("{}: larger than the limit of {}", path.string(), bytes_text(max_bytes)));
    }
  }
  return text;
}

MemoryFile::MemoryFile(const std::string& what)
    : descriptor(memfd_create("uniqbench", MFD_CLOEXEC)) {
  if (!descriptor) throw EnvironmentError(with_errno("cannot hold " + what));
  path = fs::canonical("/proc/self/fd") / std::to_string(descriptor.get());
}

std::string file_hash(const fs::path& path) {
  Reader reader(path);
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(),
                                                                       XXH3_freeState);
  XXH3_64bits_reset(state.get());
  std::array<std::byte, 1 << 16> chunk{};
  while (const std::size_t got = reader.read(chunk)) {
    XXH3_64bits_update(state.get(), chunk.data(), got);
  }
  return fmt::format("{:016x}", XXH3_64bits_digest(state.get()));
}

void flush_output() {
  if (std::fflush(stdout) != 0) throw EnvironmentError(with_errno("cannot write the output"));
}

void write_all(const Descriptor& fd, std::span<const std::byte> bytes, const fs::path& path) {
  while (!bytes.empty()) {
    const ssize_t written = write(fd.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) {
      throw EnvironmentError(with_errno("cannot write " + path.string()));
    }
    if (written > 0) bytes = bytes.subspan(static_cast<std::size_t>(written));
  }
}

}  // namespace uniqbench

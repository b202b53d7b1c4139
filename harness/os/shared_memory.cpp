#include "os/shared_memory.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "text/errors.hpp"

namespace uniqbench {
namespace {

void require(bool success) {
  if (!success) throw MemoryError(with_errno("cannot set up shared memory"));
}

Descriptor create() {
  Descriptor fd(memfd_create("uniqbench", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  require(static_cast<bool>(fd));
  return fd;
}

}  // namespace

Descriptor share_read_only(std::span<const std::byte> bytes) {
  Descriptor fd = create();
  write_all(fd, bytes, "shared memory");
  require(fcntl(fd.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_WRITE) == 0);
  return fd;
}

Descriptor share_writable(std::size_t bytes) {
  Descriptor fd = create();
  require(ftruncate(fd.get(), static_cast<off_t>(bytes)) == 0);
  require(fcntl(fd.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) == 0);
  return fd;
}

Mapping::Mapping(const Descriptor& fd, bool writable) {
  struct stat status{};
  require(fstat(fd.get(), &status) == 0);
  const auto size = static_cast<std::size_t>(status.st_size);
  if (size == 0) return;
  // Older kernels refuse any shared mapping of a file that is sealed against writing.
  void* data = writable ? mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd.get(), 0)
                        : mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fd.get(), 0);
  require(data != MAP_FAILED);
  bytes_ = {static_cast<std::byte*>(data), size};
}

Mapping::~Mapping() {
  if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
}

}  // namespace uniqbench

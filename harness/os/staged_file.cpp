#include "os/staged_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>

#include "text/errors.hpp"
#include "text/text.hpp"

namespace uniqbench {
namespace {

Descriptor open_stream(const Destination& destination) {
  if (destination.is_standard_output()) return Descriptor(dup(STDOUT_FILENO));
  return Descriptor(open(destination.path().c_str(), O_WRONLY | O_CLOEXEC));
}

}  // namespace

StagedFile::StagedFile(const Destination& destination) : target_(link_target(destination.path())) {
  destination.require_replaceable();
}

// This constructor delegates so that the destructor removes the temporary file if the body throws.
StagedFile::StagedFile(const Destination& destination, Parts parts) : StagedFile(destination) {
  const fs::path& path = destination.path();
  const Descriptor fd = destination.is_stream() ? open_stream(destination) : create();
  if (!fd) throw EnvironmentError(with_errno("cannot write " + path.string()));
  // The new file takes the old one's permissions, so that a private file stays private.
  if (struct stat old{}; !staged_.empty() && stat(target_.c_str(), &old) == 0) {
    fchmod(fd.get(), old.st_mode & ACCESSPERMS);
  }
  for (const auto part : parts) write_all(fd, part, path);
  if (!staged_.empty() && fsync(fd.get()) != 0) {
    throw EnvironmentError(with_errno("cannot write " + path.string()));
  }
}

/// Creates the temporary file, under a name that no other file has.
Descriptor StagedFile::create() {
  for (auto number = static_cast<std::uint64_t>(getpid());; ++number) {
    const fs::path name = fmt::format("{}.{}.part", target_.string(), number);
    Descriptor fd(open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (fd) staged_ = name;
    if (fd || errno != EEXIST) return fd;
  }
}

StagedFile::~StagedFile() {
  if (!staged_.empty()) unlink(staged_.c_str());
}

void StagedFile::publish() {
  if (!staged_.empty() && rename(staged_.c_str(), target_.c_str()) != 0) {
    throw EnvironmentError(with_errno("cannot write " + target_.string()));
  }
  staged_.clear();
}

void write_file(const Destination& destination, Parts parts) {
  StagedFile(destination, parts).publish();
}

void remove_staged_copies_of(const fs::path& path) {
  std::error_code ignored;
  for (const fs::path& file : fs::directory_iterator(path.parent_path(), ignored)) {
    const bool numbered = parse_count(file.stem().extension().string().erase(0, 1)).has_value();
    if (file.extension() == ".part" && numbered && file.stem().stem() == path.filename()) {
      fs::remove(file, ignored);
    }
  }
}

void make_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (!error) return;
  if (path.empty() || error == std::errc::file_exists || error == std::errc::not_a_directory) {
    throw InputError(fmt::format("'{}' is not a folder", path.string()));
  }
  throw EnvironmentError(fmt::format("cannot create {}: {}", path.string(), error.message()));
}

void lock_or_refuse(const Descriptor& file, const fs::path& folder) {
  if (flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw InputError(folder.string() + " is in use by another run");
  }
}

Descriptor claim_folder(const fs::path& path) {
  make_folder(path);
  if (access(path.c_str(), W_OK | X_OK) != 0) {
    throw EnvironmentError(with_errno("cannot write in " + path.string()));
  }
  Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  lock_or_refuse(folder, path);
  return folder;
}

}  // namespace uniqbench

// Writes result files atomically, so that a failure never leaves part of one. These functions throw
// EnvironmentError, or InputError if a `Destination` refuses.
#pragma once

#include <initializer_list>
#include <utility>

#include "os/destination.hpp"
#include "os/files.hpp"

namespace uniqbench {

using Parts = std::initializer_list<std::span<const std::byte>>;

/// A file that is written under a temporary name and renamed by `publish`, so that it appears whole
/// or not at all. To write several files or none, stage them all before publishing the first.
class StagedFile {
 public:
  StagedFile(const Destination& destination, Parts parts);
  StagedFile(StagedFile&& other) noexcept
      : target_(std::move(other.target_)), staged_(std::exchange(other.staged_, {})) {}
  StagedFile& operator=(StagedFile&&) = delete;
  ~StagedFile();

  void publish();

 private:
  explicit StagedFile(const Destination& destination);
  Descriptor create();

  fs::path target_;
  fs::path staged_;  ///< Empty if there is nothing to rename or remove.
};

void write_file(const Destination& destination, Parts parts);

/// Removes the temporary files that killed processes left while staging `path`. No live process may
/// be writing that file.
void remove_staged_copies_of(const fs::path& path);

/// Creates the folder and its parents. Throws InputError if a file has its name.
void make_folder(const fs::path& path);

/// Locks `file`, which is `folder` or lies in it, until the descriptor is closed. Throws InputError
/// if another process holds the lock. A file system without locks gives no error, and no
/// protection.
void lock_or_refuse(const Descriptor& file, const fs::path& folder);

/// Makes the folder, checks that it can be written to, and locks it.
Descriptor claim_folder(const fs::path& path);

}  // namespace uniqbench

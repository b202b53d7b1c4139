// Turns standard input, a pipe, a compressed file or an archive into a file that can simply be
// read.
#pragma once

#include <memory>

#include "keyfiles/key_format.hpp"
#include "os/files.hpp"

namespace uniqbench {

inline constexpr std::string_view standard_input = "-";

/// A regular file: the user's own, or a copy in memory.
struct PlainFile {
  std::string name;  ///< For messages. Its ending says what kind of file it is.
  fs::path path;     ///< For reading, in a child process too.
  std::shared_ptr<const Descriptor> copy{};

  static PlainFile in_memory(const std::string& name);
  /// The first bytes of the file, or all of a shorter one.
  std::string start(std::size_t bytes) const;
};

/// A pipe can be read only once, so it is copied, and later calls get the same copy.
PlainFile open_plain(const fs::path& path);

/// The file itself, unless it is compressed with gzip, zstd, xz, bzip2 or LZ4.
PlainFile decompressed(const PlainFile& file);

/// The only file of a zip archive, or else the array that the format's column names.
PlainFile member_of_zip(const PlainFile& zip, const KeyFormat& format);

}  // namespace uniqbench

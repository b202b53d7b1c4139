// The folder in which a comparison is stored, once in every format.
#pragma once

#include <vector>

#include "analysis/comparison.hpp"
#include "os/destination.hpp"
#include "os/files.hpp"

namespace uniqbench {

/// While it exists, no other process can store a result in the folder.
class ComparisonFolder {
 public:
  /// Throws InputError if the folder holds a result, or without `force` a file that is in the way.
  ComparisonFolder(fs::path path, bool force);

  /// Writes all the files, or none. It checks again that none is in the way.
  void store(const Comparison& comparison) const;

 private:
  std::vector<Destination> destinations() const;

  fs::path path_;
  bool force_;
  Descriptor claim_;
};

}  // namespace uniqbench

#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include "common/files.hpp"
#include "store/cell.hpp"
#include "store/manifest.hpp"

namespace uniqbench {

/// A run on disk, open for adding cells. While it is open, no other process can open it.
class RunFolder {
 public:
  /// A folder that holds a run is refused, unless `resume` is set and the run has the same setup.
  RunFolder(fs::path path, const Json& manifest, bool resume);

  /// Whether an earlier attempt stored the step.
  bool had(const std::string& step_id) const { return earlier_steps_.contains(step_id); }

  /// Stores one step's cells, all or none.
  void append(const std::vector<Cell>& step);

 private:
  bool holds_run() const;
  void go_on_with(const Json& manifest);
  void cut_journal();

  fs::path path_;
  fs::path journal_path_;
  Descriptor claim_;
  Descriptor journal_;
  std::size_t journal_bytes_ = 0;
  std::set<std::string> earlier_steps_;
};

/// Creates a folder in `parent` that no other run has, named after the run and the time.
fs::path create_run_folder(const fs::path& parent, const std::string& run_name);

}  // namespace uniqbench

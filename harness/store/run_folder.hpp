// Writes a run to its folder, and resumes an interrupted one.
#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include "model/manifest.hpp"
#include "os/destination.hpp"
#include "os/files.hpp"
#include "store/cell.hpp"

namespace uniqbench {

/// A run on disk, open for adding cells. While it is open, no other process can open it.
class RunFolder {
 public:
  /// A folder that holds a run is refused, unless `resume` is set and the run has the same setup.
  /// Without `force`, a folder is also refused if it has a report.html that is not this run's page.
  RunFolder(fs::path path, const Manifest& manifest, bool resume, bool force);

  const Destination& page() const { return page_; }

  /// Whether an earlier attempt stored the scenario.
  bool had(const std::string& scenario_id) const {
    return earlier_scenarios_.contains(scenario_id);
  }

  /// Stores one scenario's cells, all or none.
  void append(const std::vector<Cell>& scenario);

 private:
  void resume_with(const Manifest& manifest);
  void truncate_journal();

  fs::path path_;
  fs::path journal_path_;
  Destination page_;
  Descriptor folder_lock_;
  Descriptor journal_;
  std::size_t journal_bytes_ = 0;
  std::set<std::string> earlier_scenarios_;
};

/// Creates a folder in `parent` that no other run has, named after the run and the time.
fs::path create_run_folder(const fs::path& parent, const std::string& run_name);

}  // namespace uniqbench

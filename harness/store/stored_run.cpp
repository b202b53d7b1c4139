#include "store/stored_run.hpp"

#include <fmt/format.h>

#include "store/journal.hpp"
#include "store/manifest_file.hpp"
#include "store/result_files.hpp"

namespace uniqbench {

StoredRun::StoredRun(fs::path where, Manifest record, std::vector<Cell> stored)
    : folder(std::move(where)), manifest(std::move(record)), cells(std::move(stored)) {
  const std::size_t planned = manifest.scenarios * manifest.backends.size();
  if (cells.size() < planned) {
    unfinished = fmt::format("{} has {} of its {}; `run --resume` finishes it", folder.string(),
                             with_commas(cells.size()), counted(planned, "cell"));
  }
}

StoredRun read_run(const fs::path& folder) {
  Manifest manifest = read_manifest(folder);
  std::vector<Cell> cells = read_cells(folder / journal_file);
  if (cells.empty()) throw InputError((folder / journal_file).string() + " holds no cells");
  return {folder, std::move(manifest), std::move(cells)};
}

}  // namespace uniqbench

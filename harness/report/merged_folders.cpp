#include "report/merged_folders.hpp"

#include "os/staged_file.hpp"
#include "report/pages.hpp"
#include "store/manifest_file.hpp"
#include "store/result_files.hpp"

namespace uniqbench {
namespace {

/// Whether the folder has these cells already, because an earlier merge was killed. If it has other
/// cells and no manifest, they may be all that is left of a run, so the merge is refused.
bool holds_cells_of(const MergedRun& merged, const fs::path& folder) {
  const fs::path journal = folder / journal_file;
  if (!fs::exists(journal) || fs::is_empty(journal)) return false;
  if (read_file(journal) != merged.scenarios.lines) {
    throw InputError(journal.string() + " holds other cells; choose another --out");
  }
  return true;
}

}  // namespace

std::vector<StoredRun> store_merged(Merge merge, const fs::path& out, bool force) {
  const Descriptor claim = claim_folder(out);
  require_no_result(out);
  std::vector<StoredRun> runs;
  std::vector<StagedFile> staged;
  for (MergedRun& merged : merge.runs) {
    const fs::path folder = merge.runs.size() == 1 ? out : machine_folder(out, runs.size() + 1);
    require_no_result(folder);
    const bool was_killed = holds_cells_of(merged, folder);
    const Destination journal(folder / journal_file, FileKind::none, /*force=*/was_killed);
    const Destination page(folder / page_file, was_killed ? FileKind::page : FileKind::none, force);
    const Destination manifest(folder / manifest_file, FileKind::none, /*force=*/false);
    make_folder(folder);
    const StoredRun& run =
        runs.emplace_back(folder, merged.manifest, std::move(merged.scenarios.cells));
    staged.emplace_back(journal, Parts{bytes_of(merged.scenarios.lines)});
    staged.emplace_back(page, Parts{bytes_of(run_page(run))});
    // The manifest is written last, so a folder that has one is complete.
    staged.emplace_back(manifest, Parts{bytes_of(manifest_text(run.manifest))});
  }
  for (StagedFile& file : staged) file.publish();
  return runs;
}

}  // namespace uniqbench

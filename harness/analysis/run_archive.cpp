#include "analysis/run_archive.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <optional>
#include <set>

#include "store/manifest_file.hpp"
#include "store/result_files.hpp"

namespace uniqbench {
namespace {

/// Adds `folder` if it is a run, even a broken one, and otherwise the runs below it, by name.
void collect_runs(const fs::path& folder, std::set<fs::path>& seen, std::vector<fs::path>& runs) {
  if (!seen.insert(fs::canonical(folder)).second) return;
  if (fs::exists(folder / manifest_file) || fs::exists(folder / journal_file)) {
    runs.push_back(folder);
    return;
  }
  std::set<fs::path> inner;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.is_directory() && entry.path().filename() != ".git") inner.insert(entry.path());
  }
  for (const fs::path& path : inner) collect_runs(path, seen, runs);
}

std::vector<fs::path> find_runs(const std::vector<std::string>& folders) {
  std::set<fs::path> seen;
  std::vector<fs::path> runs;
  for (const std::string& folder : folders) {
    if (!fs::is_directory(folder)) throw InputError(fmt::format("'{}' is not a folder", folder));
    collect_runs(folder, seen, runs);
  }
  if (runs.empty()) {
    throw InputError(fmt::format("there is no stored run in {}", fmt::join(folders, ", ")));
  }
  return runs;
}

struct ArchivedRun {
  std::optional<RunDigest> digest{};
  std::string trouble{};  ///< Why the run is unfinished, or why it could not be read.
  bool passed_over = false;
};

ArchivedRun read_archived(const fs::path& folder, const std::vector<std::string>& named) {
  try {
    const Manifest manifest = read_manifest(folder);
    const auto is_this = [&](const std::string& name) { return fs::equivalent(name, folder); };
    if ((manifest.shard || manifest.constraints) && std::ranges::none_of(named, is_this)) {
      return {.passed_over = true};
    }
    const StoredRun run = read_run(folder);
    return {RunDigest(run), run.unfinished};
  } catch (const InputError& error) {
    return {.trouble = error.what()};
  }
}

}  // namespace

RunArchive read_archive(const std::vector<std::string>& folders) {
  const std::vector<fs::path> found = find_runs(folders);
  std::vector<ArchivedRun> runs(found.size());
  tbb::parallel_for(std::size_t{0}, found.size(),
                    [&](std::size_t i) { runs[i] = read_archived(found[i], folders); });
  RunArchive archive;
  for (ArchivedRun& run : runs) {
    if (run.passed_over) {
      ++archive.passed_over;
    } else if (!run.digest) {
      archive.damaged.push_back(run.trouble);
    } else {
      if (!run.trouble.empty()) archive.unfinished.push_back(run.trouble);
      archive.runs.push_back(std::move(*run.digest));
    }
  }
  return archive;
}

}  // namespace uniqbench

#include "store/run_folder.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <cctype>
#include <cerrno>
#include <ctime>

#include "os/staged_file.hpp"
#include "store/differences.hpp"
#include "store/journal.hpp"
#include "store/manifest_file.hpp"
#include "store/result_files.hpp"
#include "text/errors.hpp"

namespace uniqbench {
namespace {

constexpr std::size_t max_name_bytes = 40;

bool holds_run(const fs::path& folder) {
  std::error_code no_folder;  // Ignored: creating the folder will report it.
  return fs::exists(folder / manifest_file, no_folder) ||
         (fs::exists(folder / journal_file, no_folder) && !fs::is_empty(folder / journal_file));
}

void refuse_other_results(const fs::path& folder, bool resume) {
  if (!holds_run(folder)) {
    require_no_result(folder);
  } else if (!resume) {
    throw InputError(fmt::format(
        "{} already holds a run; add --resume to go on with it, or choose another --out",
        folder.string()));
  }
}

Destination page_in(const fs::path& folder, bool resume, bool force) {
  refuse_other_results(folder, resume);  // This error comes first, as --force cannot lift it.
  return {folder / page_file, holds_run(folder) ? FileKind::page : FileKind::none, force};
}

}  // namespace

RunFolder::RunFolder(fs::path path, const Manifest& manifest, bool resume, bool force)
    : path_(std::move(path)),
      journal_path_(path_ / journal_file),
      page_(page_in(path_, resume, force)),
      folder_lock_(claim_folder(path_)) {
  const bool was_begun = fs::exists(journal_path_);
  journal_ =
      Descriptor(open(journal_path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (!journal_) throw EnvironmentError(with_errno("cannot write " + journal_path_.string()));
  lock_or_refuse(journal_, path_);  // On NFS, only a file's lock is seen by other machines.
  // Another run may have come and gone before the locks were ours.
  refuse_other_results(path_, resume);

  // In a folder where no run has begun, a file named like our temporary files belongs to someone
  // else.
  if (was_begun) remove_staged_copies_of(path_ / manifest_file);
  if (holds_run(path_)) {
    resume_with(manifest);
    remove_staged_copies_of(page_.path());
  } else {
    write_file({path_ / manifest_file, FileKind::none, /*force=*/false},
               {bytes_of(manifest_text(manifest))});
  }
}

void RunFolder::resume_with(const Manifest& manifest) {
  if (const auto obstacle = obstacle_to_resuming(read_manifest(path_), manifest)) {
    throw InputError(fmt::format("cannot resume {}: {}", path_.string(), obstacle->text()));
  }
  for (const StoredScenario& scenario :
       read_whole_scenarios(journal_path_, manifest.backends.size())) {
    earlier_scenarios_.insert(scenario.cells.front().scenario_id());
    journal_bytes_ += scenario.lines.size();
  }
  truncate_journal();  // An incomplete scenario will be measured again.
}

void RunFolder::truncate_journal() {
  if (ftruncate(journal_.get(), static_cast<off_t>(journal_bytes_)) != 0) {
    throw EnvironmentError(with_errno("cannot write " + journal_path_.string()));
  }
}

void RunFolder::append(const std::vector<Cell>& scenario) {
  std::string lines;
  for (const Cell& cell : scenario) lines.append(to_line(cell)).append("\n");
  try {
    write_all(journal_, bytes_of(lines), journal_path_);
    if (fsync(journal_.get()) != 0) {
      throw EnvironmentError(with_errno("cannot write " + journal_path_.string()));
    }
  } catch (const EnvironmentError&) {
    truncate_journal();
    throw;
  }
  journal_bytes_ += lines.size();
}

fs::path create_run_folder(const fs::path& parent, const std::string& run_name) {
  std::string name = run_name.substr(0, max_name_bytes);
  for (char& c : name) c = std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '-' ? c : '_';
  name = fmt::format("{:%Y%m%d-%H%M%S}-{}", fmt::gmtime(std::time(nullptr)), name);
  make_folder(parent);
  for (int attempt = 1;; ++attempt) {
    fs::path path = parent / (attempt == 1 ? name : fmt::format("{}-{}", name, attempt));
    if (mkdir(path.c_str(), 0777) == 0) return path;
    if (errno != EEXIST) throw EnvironmentError(with_errno("cannot create " + path.string()));
  }
}

}  // namespace uniqbench

#include "store/run_folder.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <cctype>
#include <cerrno>
#include <ctime>

#include "common/drafts.hpp"
#include "common/errors.hpp"
#include "common/json.hpp"
#include "store/journal.hpp"
#include "store/layout.hpp"

namespace uniqbench {
namespace {

constexpr std::size_t max_name_bytes = 40;

}  // namespace

RunFolder::RunFolder(fs::path path, const Json& manifest, bool resume)
    : path_(std::move(path)), journal_path_(path_ / journal_file) {
  const auto refuse_to_overwrite = [&] {
    if (resume || !holds_run()) return;
    throw InputError(fmt::format(
        "{} already holds a run; add --resume to go on with it, or choose another --out",
        path_.string()));
  };
  refuse_to_overwrite();
  claim_ = claim_folder(path_);
  if (!holds_run()) require_no_result(path_);
  journal_ =
      Descriptor(open(journal_path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (!journal_) throw EnvironmentError(with_errno("cannot write " + journal_path_.string()));
  lock_or_refuse(journal_, path_);  // On NFS, only a file's lock is seen by other machines.
  refuse_to_overwrite();  // Another run may have come and gone before the locks were ours.
  for (const char* name : {manifest_file, page_file}) remove_drafts_of(path_ / name);

  if (holds_run()) {
    go_on_with(manifest);
  } else {
    write_file(path_ / manifest_file, {bytes_of(json_text(manifest))});
  }
}

bool RunFolder::holds_run() const {
  std::error_code no_folder;  // Making it will say why.
  return fs::exists(path_ / manifest_file, no_folder) ||
         (fs::exists(journal_path_, no_folder) && !fs::is_empty(journal_path_));
}

void RunFolder::go_on_with(const Json& manifest) {
  // As it would be stored, which mends text that is not UTF-8.
  const Json current = Json::parse(json_line(manifest));
  if (const auto difference = find_difference(read_manifest(path_), current)) {
    throw InputError(fmt::format("cannot resume {}: {}", path_.string(), *difference));
  }
  for (const StoredStep& step : read_whole_steps(journal_path_, manifest.at("backends").size())) {
    earlier_steps_.insert(step.cells.front().step_id());
    journal_bytes_ += step.lines.size();
  }
  cut_journal();  // A torn step will be measured again.
}

void RunFolder::cut_journal() {
  if (ftruncate(journal_.get(), static_cast<off_t>(journal_bytes_)) != 0) {
    throw EnvironmentError(with_errno("cannot write " + journal_path_.string()));
  }
}

void RunFolder::append(const std::vector<Cell>& step) {
  std::string lines;
  for (const Cell& cell : step) lines.append(to_line(cell)).append("\n");
  try {
    write_all(journal_, bytes_of(lines), journal_path_);
    if (fsync(journal_.get()) != 0) {
      throw EnvironmentError(with_errno("cannot write " + journal_path_.string()));
    }
  } catch (const EnvironmentError&) {
    cut_journal();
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

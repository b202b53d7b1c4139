#include "report/comparison_folder.hpp"

#include <algorithm>
#include <array>

#include "os/staged_file.hpp"
#include "report/comparison_formats.hpp"
#include "report/pages.hpp"
#include "report/run_formats.hpp"
#include "store/result_files.hpp"

namespace uniqbench {
namespace {

struct Export {
  const char* name;
  FileKind kind;
  std::string (*render)(const Comparison&);
};

std::string side_as_gbench(const Comparison& comparison, Cell ComparedCell::* side,
                           const std::string& label) {
  std::vector<Cell> cells(comparison.cells.size());
  std::ranges::transform(comparison.cells, cells.begin(), side);
  return google_benchmark_json(cells, label);
}

/// They are written in this order. The first file shows that a comparison began to write to the
/// folder, and the last that it finished.
constexpr std::array exports{
    Export{"comparison.csv", FileKind::comparison_csv, comparison_csv},
    Export{page_file, FileKind::page, comparison_page},
    Export{"comparison.md", FileKind::comparison_markdown, comparison_markdown},
    Export{"junit.xml", FileKind::junit, comparison_junit},
    Export{
        "baseline.gbench.json", FileKind::gbench,
        [](const Comparison& c) { return side_as_gbench(c, &ComparedCell::baseline, c.baseline); }},
    Export{"candidate.gbench.json", FileKind::gbench,
           [](const Comparison& c) {
             return side_as_gbench(c, &ComparedCell::candidate, c.candidate);
           }},
    Export{comparison_file, FileKind::none, comparison_json}};

}  // namespace

ComparisonFolder::ComparisonFolder(fs::path path, bool force)
    : path_(std::move(path)), force_(force), claim_(claim_folder(path_)) {
  destinations();
}

/// They replace only the files that a comparison left in the folder when it was killed.
std::vector<Destination> ComparisonFolder::destinations() const {
  require_no_result(path_);
  const bool was_killed = is_of_kind(path_ / exports.front().name, exports.front().kind);
  std::vector<Destination> files;
  files.reserve(exports.size());
  for (const Export& file : exports) {
    files.emplace_back(path_ / file.name, was_killed ? file.kind : FileKind::none, force_);
  }
  return files;
}

void ComparisonFolder::store(const Comparison& comparison) const {
  const std::vector<Destination> files = destinations();
  std::vector<StagedFile> staged;
  staged.reserve(exports.size());
  for (std::size_t i = 0; i < exports.size(); ++i) {
    staged.emplace_back(files[i], Parts{bytes_of(exports.at(i).render(comparison))});
  }
  for (StagedFile& file : staged) file.publish();
}

}  // namespace uniqbench

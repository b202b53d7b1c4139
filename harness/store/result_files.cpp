#include "store/result_files.hpp"

#include <fmt/format.h>

#include "os/files.hpp"
#include "text/errors.hpp"

namespace uniqbench {

fs::path machine_folder(const fs::path& merged, std::size_t number) {
  return merged / fmt::format("machine-{}", number);
}

std::vector<CommandInput> files_of_run(const fs::path& folder) {
  return {{folder / manifest_file, "a part of the run"},
          {folder / journal_file, "a part of the run"}};
}

std::string result_in(const fs::path& folder) {
  std::error_code no_folder;  // Ignored: creating or reading the folder will report it.
  const auto has = [&](const fs::path& file) { return fs::exists(file, no_folder); };
  if (has(folder / manifest_file)) return "a run";
  if (has(folder / comparison_file)) return "a comparison";
  if (has(machine_folder(folder, 1) / manifest_file)) return "a run for each machine";
  return "";
}

void require_no_result(const fs::path& folder) {
  if (const std::string held = result_in(folder); !held.empty()) {
    throw InputError(
        fmt::format("{} already holds {}; choose another --out", folder.string(), held));
  }
}

}  // namespace uniqbench

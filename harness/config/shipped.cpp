#include "config/shipped.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "os/data_folders.hpp"
#include "os/files.hpp"
#include "text/errors.hpp"
#include "text/text.hpp"

namespace uniqbench {

std::vector<std::string> shipped_configs() {
  const fs::path folder = data_folder("configs");
  std::vector<std::string> names;
  std::error_code absent;
  for (const fs::path& file : fs::recursive_directory_iterator(folder, absent)) {
    if (file.extension() != ".json" || file.stem().extension() == ".schema") continue;
    names.push_back(file.lexically_relative(folder).replace_extension().string());
  }
  std::ranges::sort(names);
  return names;
}

fs::path find_config(const std::string& path_or_name) {
  std::error_code unknown;  // Ignored: opening the file will report it.
  const fs::file_type type = fs::status(path_or_name, unknown).type();
  // A folder does not count, because a run's folder often has the name of its config.
  if (type != fs::file_type::not_found && type != fs::file_type::directory) return path_or_name;
  const std::vector<std::string> names = shipped_configs();
  if (std::ranges::count(names, path_or_name) > 0) {
    return data_folder("configs") / (path_or_name + ".json");
  }
  if (type == fs::file_type::directory || names.empty()) return path_or_name;
  throw InputError(fmt::format("{}: No such file or directory, and no shipped config's name; {}",
                               path_or_name,
                               suggest(fs::path(path_or_name).stem().string(), names)));
}

}  // namespace uniqbench

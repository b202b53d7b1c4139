#include "os/data_folders.hpp"

#include <cstdlib>

#include "os/files.hpp"

namespace uniqbench {

fs::path data_folder(std::string_view name) {
  const fs::path beside = fs::read_symlink("/proc/self/exe").parent_path();
  const fs::path installed = (beside / UNIQBENCH_INSTALLED_DATA / name).lexically_normal();
  return fs::is_directory(beside / name) || !fs::exists(installed) ? beside / name : installed;
}

std::string default_python() {
  const char* value = std::getenv(python_variable);
  return value != nullptr ? value : "";
}

std::string script_python() { return default_python().empty() ? "python3" : default_python(); }

}  // namespace uniqbench

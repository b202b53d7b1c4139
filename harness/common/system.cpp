#include "common/system.hpp"

#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <thread>

#include "common/errors.hpp"
#include "common/text.hpp"

namespace uniqbench {

namespace fs = std::filesystem;

std::string first_line(const fs::path& path) {
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);
  return line;
}

std::optional<std::string> proc_field(const fs::path& path, std::string_view name) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(name)) continue;
    const std::size_t colon = line.find_first_not_of(" \t", name.size());
    if (colon == std::string::npos || line[colon] != ':') continue;
    return line.substr(std::min(line.find_first_not_of(" \t", colon + 1), line.size()));
  }
  return std::nullopt;
}

std::uint64_t proc_bytes(const fs::path& path, std::string_view name) {
  return 1024 * std::strtoull(proc_field(path, name).value_or("0").c_str(), nullptr, 10);
}

unsigned usable_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
    return std::max(1U, std::thread::hardware_concurrency());
  }
  return static_cast<unsigned>(CPU_COUNT(&allowed));
}

std::uint64_t available_memory() {
  std::uint64_t bytes = proc_bytes("/proc/meminfo", "MemAvailable");
  if (bytes == 0) bytes = std::numeric_limits<std::uint64_t>::max();
  // The line of a version 2 control group is "0::/path". Any ancestor may set the limit.
  for (fs::path group = proc_field("/proc/self/cgroup", "0").value_or(":/").substr(1);;
       group = group.parent_path()) {
    const fs::path file = "/sys/fs/cgroup" / group.relative_path() / "memory.max";
    bytes = std::min(bytes, parse_count(first_line(file)).value_or(bytes));
    if (!group.has_relative_path()) return bytes;
  }
}

void require_memory(std::string_view what, std::uint64_t bytes) {
  if (const std::uint64_t available = available_memory(); bytes > available) {
    throw EnvironmentError(std::string(what) + " needs about " + bytes_text(bytes) +
                           " of memory, and " + bytes_text(available) + " is available");
  }
}

}  // namespace uniqbench

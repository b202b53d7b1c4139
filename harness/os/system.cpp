#include "os/system.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <numeric>
#include <set>
#include <sstream>
#include <thread>
#include <vector>

#include "text/errors.hpp"
#include "text/text.hpp"
#include "uniq/detail/cgroup.hpp"

namespace uniqbench {

namespace fs = std::filesystem;

namespace {

constexpr std::uint64_t no_limit = std::numeric_limits<std::uint64_t>::max();

/// The bytes left under a `ulimit`. `used` names the field of /proc/self/status that counts against
/// it.
std::uint64_t room_under(decltype(RLIMIT_AS) resource, std::string_view used) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return no_limit;
  return limit.rlim_cur -
         std::min<std::uint64_t>(limit.rlim_cur, proc_bytes("/proc/self/status", used));
}

/// The numbers of the CPUs that this process may run on.
std::vector<unsigned> allowed_cpus() {
  std::vector<unsigned> cpus;
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
    cpus.resize(std::max(1U, std::thread::hardware_concurrency()));
    std::iota(cpus.begin(), cpus.end(), 0U);
    return cpus;
  }
  for (unsigned cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &allowed)) cpus.push_back(cpu);
  }
  return cpus;
}

}  // namespace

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

std::optional<double> cpu_quota() { return uniq::cgroup::cpu_quota(); }

ProcessEvents events_of(const std::vector<pid_t>& processes) {
  ProcessEvents events;
  for (const pid_t process : processes) {
    const std::filesystem::path folder = fmt::format("/proc/{}", process);
    // After the name in parentheses, the 8th and the 10th field count minor and major faults.
    const std::string line = first_line(folder / "stat");
    std::istringstream stream(line.substr(line.rfind(')') + 1));
    std::array<std::string, 10> fields;
    for (std::string& field : fields) stream >> field;
    events.page_faults += parse_number(fields[7]).value_or(0) + parse_number(fields[9]).value_or(0);
    for (const auto& thread : std::filesystem::directory_iterator(folder / "task")) {
      for (const char* name : {"voluntary_ctxt_switches", "nonvoluntary_ctxt_switches"}) {
        events.context_switches +=
            parse_number(proc_field(thread.path() / "status", name).value_or("")).value_or(0);
      }
    }
  }
  return events;
}

unsigned usable_cores() {
  return uniq::cgroup::cores_within(cpu_quota(), static_cast<unsigned>(allowed_cpus().size()));
}

std::optional<std::string> frequency_governor() {
  std::set<std::string> governors;
  for (const unsigned cpu : allowed_cpus()) {
    governors.insert(
        first_line(fmt::format("/sys/devices/system/cpu/cpu{}/cpufreq/scaling_governor", cpu)));
  }
  governors.erase("");
  if (governors.empty()) return std::nullopt;
  return fmt::format("{}", fmt::join(governors, ", "));
}

std::uint64_t available_memory() {
  std::uint64_t bytes = proc_bytes("/proc/meminfo", "MemAvailable");
  if (bytes == 0) bytes = no_limit;
  return std::min({bytes, room_under(RLIMIT_AS, "VmSize"), room_under(RLIMIT_DATA, "VmData"),
                   uniq::cgroup::free_memory().value_or(no_limit)});
}

void require_memory(std::string_view what, std::uint64_t bytes) {
  if (const std::uint64_t available = available_memory(); bytes > available) {
    throw MemoryError(std::string(what) + " needs about " + bytes_text(bytes) + " of memory, and " +
                      bytes_text(available) + " is available");
  }
}

}  // namespace uniqbench

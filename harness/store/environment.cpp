#include "store/environment.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <sys/utsname.h>

#include <ctime>
#include <sstream>
#include <thread>

#include "os/files.hpp"
#include "os/system.hpp"
#include "store/build_info.hpp"
#include "text/text.hpp"

namespace uniqbench {
namespace {

std::string cpu_field(const char* name) {
  return proc_field("/proc/cpuinfo", name).value_or("unknown");
}

/// The file lists every mode, with the chosen one in brackets.
std::string huge_page_mode() {
  const std::string modes = first_line("/sys/kernel/mm/transparent_hugepage/enabled");
  const std::size_t open = modes.find('[');
  return open == std::string::npos ? "unknown" : modes.substr(open + 1, modes.find(']') - open - 1);
}

std::vector<CpuCache> cpu_caches() {
  std::vector<CpuCache> caches;
  for (int index = 0;; ++index) {
    const fs::path folder = fmt::format("/sys/devices/system/cpu/cpu0/cache/index{}", index);
    const auto level = parse_count(first_line(folder / "level"));
    if (!level) return caches;
    caches.push_back({*level, first_line(folder / "type"),
                      parse_bytes(first_line(folder / "size") + "iB").value_or(0)});
  }
}

}  // namespace

Machine this_machine(const GpuProperties& gpu) {
  utsname system{};
  uname(&system);
  return {.cpu = cpu_field("model name"),
          .cpu_family = cpu_field("cpu family"),
          .cpu_model = cpu_field("model"),
          .architecture = system.machine,
          .cores = std::thread::hardware_concurrency(),
          .usable_cores = usable_cores(),
          .cpu_quota = cpu_quota(),
          .governor = frequency_governor(),
          .caches = cpu_caches(),
          .memory_bytes = proc_bytes("/proc/meminfo", "MemTotal"),
          .huge_pages = huge_page_mode(),
          .kernel = system.release,
          .gpu = gpu};
}

Build this_build() {
  Build build{.version = std::string(build_info::version),
              .commit = {std::string(build_info::commit), build_info::dirty},
              .compiler = std::string(build_info::compiler),
              .type = std::string(build_info::build_type),
              .flags = std::string(build_info::flags),
              .cuda_architectures = std::string(build_info::cuda_architectures),
              .gpu_sources = std::string(build_info::gpu_sources),
              .program_hash = file_hash("/proc/self/exe")};
  std::istringstream entries{std::string(build_info::libraries)};
  for (std::string name, version; std::getline(entries >> std::ws, name, '=') >> version;) {
    build.libraries.emplace_back(name, version);
  }
  return build;
}

Manifest new_manifest(const GpuProperties& gpu) {
  return {.started = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr))),
          .machine = this_machine(gpu),
          .build = this_build()};
}

}  // namespace uniqbench

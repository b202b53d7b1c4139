#include "store/manifest.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <sys/utsname.h>

#include <ctime>
#include <nlohmann/json.hpp>
#include <sstream>
#include <thread>

#include "common/files.hpp"
#include "common/system.hpp"
#include "store/build_info.hpp"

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

Json caches() {
  Json result = Json::array();
  for (int index = 0;; ++index) {
    const fs::path folder = fmt::format("/sys/devices/system/cpu/cpu0/cache/index{}", index);
    const auto level = parse_count(first_line(folder / "level"));
    if (!level) return result;
    result.push_back({{"level", *level},
                      {"type", first_line(folder / "type")},
                      {"bytes", parse_bytes(first_line(folder / "size") + "iB").value_or(0)}});
  }
}

Json machine(const Card& gpu) {
  utsname system{};
  uname(&system);
  return {{"cpu", cpu_field("model name")},
          // Virtual machines often hide the model's name, but not its numbers.
          {"cpu_family", cpu_field("cpu family")},
          {"cpu_model", cpu_field("model")},
          {"architecture", system.machine},
          {"cores", std::thread::hardware_concurrency()},
          {"usable_cores", usable_cores()},
          {"caches", caches()},
          {"memory_bytes", proc_bytes("/proc/meminfo", "MemTotal")},
          {"huge_pages", huge_page_mode()},
          {"kernel", system.release},
          {"gpu", gpu.available ? Json{{"name", gpu.name},
                                       {"memory_bytes", gpu.memory_bytes},
                                       {"l2_bytes", gpu.l2_bytes},
                                       {"bytes_per_second", gpu.bytes_per_second}}
                                : Json()},
          {"driver", gpu.available ? Json(gpu.driver) : Json()}};
}

Json text_or_null(std::string_view text) { return text.empty() ? Json() : Json(text); }

Json build() {
  Json libraries = Json::object();
  std::istringstream entries{std::string(build_info::libraries)};
  for (std::string name, version; std::getline(entries >> std::ws, name, '=') >> version;) {
    libraries[name] = version;
  }
  return {{"version", build_info::version},
          {"commit", text_or_null(build_info::commit)},
          {"dirty", build_info::dirty},
          {"compiler", build_info::compiler},
          {"type", build_info::build_type},
          {"flags", build_info::flags},
          {"cuda_architectures", text_or_null(build_info::cuda_architectures)},
          {"gpu_sources", build_info::gpu_sources},
          {"libraries", libraries},
          {"program_hash", file_hash("/proc/self/exe")}};
}

}  // namespace

Json make_manifest(const RunSetup& setup) {
  return {{"schema_version", schema_version},
          {"started", fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)))},
          {"config", Json::parse(setup.config_json)},
          {"backends", setup.backends},
          {"cell", text_or_null(setup.cell)},
          {"generator_version", setup.generator_version},
          {"input_hashes", setup.input_hashes},
          {"peers", setup.peer_versions},
          {"machine", machine(setup.gpu)},
          {"build", build()}};
}

std::optional<std::string> find_difference(const Json& stored, const Json& current) {
  const Json before = stored.flatten();
  const Json after = current.flatten();
  const auto shown = [](const Json& flat, const std::string& path) {
    return flat.contains(path) ? flat.at(path).dump() : "absent";
  };
  for (const Json* side : {&after, &before}) {
    for (const auto& entry : side->items()) {
      const std::string& path = entry.key();
      // A reboot may change the last two a little, and the machine is still the same.
      if (path == "/started" || path == "/machine/memory_bytes" || path == "/machine/kernel") {
        continue;
      }
      if (before.contains(path) && after.contains(path) && before.at(path) == after.at(path)) {
        continue;
      }
      return fmt::format("{} was {}, and is now {}", path.substr(1), shown(before, path),
                         shown(after, path));
    }
  }
  return std::nullopt;
}

std::string describe_machine(const uniq::GpuInfo& gpu) {
  return fmt::format("{}, {}, huge pages {}, {}", cpu_field("model name"),
                     counted(usable_cores(), "core"), huge_page_mode(),
                     gpu.available ? gpu.name : "no GPU");
}

}  // namespace uniqbench

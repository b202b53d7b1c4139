#include "uniq/detail/cgroup.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace uniq::cgroup {
namespace {

namespace fs = std::filesystem;

using Words = std::vector<std::string>;

Words split(const std::string& text, char separator) {
  Words words;
  std::istringstream stream(text);
  for (std::string word; std::getline(stream, word, separator);) words.push_back(word);
  return words;
}

bool lists(const std::string& comma_separated, std::string_view name) {
  return std::ranges::count(split(comma_separated, ','), name) > 0;
}

/// Empty if the file cannot be read.
Words lines_of(const fs::path& file) {
  Words lines;
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

/// The result is empty for "max" and "-1", which both mean that there is no limit.
std::optional<std::uint64_t> parse_number(std::string_view word, int base = 10) {
  std::uint64_t number = 0;
  const auto result = std::from_chars(word.data(), word.data() + word.size(), number, base);
  return result.ec == std::errc() ? std::optional(number) : std::nullopt;
}

/// Parses word `index` of the file's first line as a number.
std::optional<std::uint64_t> number_in(const fs::path& file, std::size_t index = 0) {
  const Words lines = lines_of(file);
  const Words words = lines.empty() ? Words() : split(lines.front(), ' ');
  return index < words.size() ? parse_number(words[index]) : std::nullopt;
}

/// mountinfo writes a space or a backslash in a path as a backslash and three octal digits.
fs::path unescaped(std::string path) {
  for (std::size_t at = path.find('\\'); at != std::string::npos; at = path.find('\\', at + 1)) {
    if (const auto code = parse_number(path.substr(at + 1, 3), 8)) {
      path.replace(at, 4, 1, static_cast<char>(*code));
    }
  }
  return path;
}

enum class Version : std::uint8_t { one, two };

/// The process's group. Its line is "4:cpu,cpuacct:/path" in version 1, and "0::/path" in
/// version 2.
std::optional<fs::path> own_group(const fs::path& root, Version version,
                                  std::string_view controller) {
  for (const std::string& line : lines_of(root / "proc/self/cgroup")) {
    const Words fields = split(line, ':');
    if (fields.size() < 3) continue;
    if (version == Version::two ? fields[1].empty() : lists(fields[1], controller)) {
      return line.substr(fields[0].size() + fields[1].size() + 2);
    }
  }
  return std::nullopt;
}

/// A container often sees only its own part of a hierarchy.
struct Mount {
  fs::path top_group;
  fs::path folder;
};

/// A line is "37 36 0:33 /top/group /folder rw [tag]... - cgroup source rw,cpu,cpuacct".
std::vector<Mount> mounts_of(const fs::path& root, Version version, std::string_view controller) {
  std::vector<Mount> mounts;
  for (const std::string& line : lines_of(root / "proc/self/mountinfo")) {
    const Words fields = split(line, ' ');
    if (fields.size() < 10) continue;
    const std::string& type = fields[fields.size() - 3];
    if (version == Version::two ? type == "cgroup2"
                                : type == "cgroup" && lists(fields.back(), controller)) {
      mounts.push_back({unescaped(fields[3]), root / unescaped(fields[4]).relative_path()});
    }
  }
  return mounts;
}

/// The folders of the process's group and of all its ancestors that are mounted.
std::vector<fs::path> group_folders(const fs::path& root, Version version,
                                    std::string_view controller) {
  const auto group = own_group(root, version, controller);
  if (!group) return {};
  const std::vector<Mount> mounts = mounts_of(root, version, controller);
  std::vector<fs::path> folders;
  for (const Mount& mount : mounts) {
    const fs::path below = group->lexically_relative(mount.top_group);
    if (below.empty() || *below.begin() == "..") continue;
    folders.push_back(mount.folder);
    if (below == ".") continue;
    for (const fs::path& name : below) folders.push_back(folders.back() / name);
  }
  // If no mount holds the group under that name, the container's own group is the mount's top.
  if (folders.empty() && !mounts.empty()) folders.push_back(mounts.front().folder);
  return folders;
}

/// Returns the lowest limit that `limit_in(folder, version)` finds in any of the process's groups.
template <class T>
std::optional<T> tightest(const fs::path& root, std::string_view controller,
                          std::optional<T> (*limit_in)(const fs::path&, Version)) {
  std::vector<T> limits;
  for (const Version version : {Version::one, Version::two}) {
    for (const fs::path& folder : group_folders(root, version, controller)) {
      if (const auto limit = limit_in(folder, version)) limits.push_back(*limit);
    }
  }
  if (limits.empty()) return std::nullopt;
  return std::ranges::min(limits);
}

std::optional<double> cpu_quota_in(const fs::path& folder, Version version) {
  const bool two = version == Version::two;
  const auto time = number_in(folder / (two ? "cpu.max" : "cpu.cfs_quota_us"));
  const auto period =
      two ? number_in(folder / "cpu.max", 1) : number_in(folder / "cpu.cfs_period_us");
  if (!time || !period || *time == 0 || *period == 0) return std::nullopt;
  return static_cast<double>(*time) / static_cast<double>(*period);
}

/// Returns the bytes of inactive page cache in the group and all its subgroups.
std::uint64_t inactive_page_cache(const fs::path& folder, Version version) {
  const std::string_view name = version == Version::two ? "inactive_file " : "total_inactive_file ";
  for (const std::string& line : lines_of(folder / "memory.stat")) {
    if (line.starts_with(name)) return parse_number(line.substr(name.size())).value_or(0);
  }
  return 0;
}

std::optional<std::uint64_t> free_memory_in(const fs::path& folder, Version version) {
  // Version 1 writes the lack of a limit as the last multiple of the page size below 2^63.
  constexpr std::uint64_t unlimited = std::uint64_t{1} << 62;
  const bool two = version == Version::two;
  const auto limit = number_in(folder / (two ? "memory.max" : "memory.limit_in_bytes"));
  if (!limit || *limit >= unlimited) return std::nullopt;
  const std::uint64_t charged =
      number_in(folder / (two ? "memory.current" : "memory.usage_in_bytes")).value_or(0);
  const std::uint64_t used = charged - std::min(charged, inactive_page_cache(folder, version));
  return *limit - std::min(*limit, used);
}

}  // namespace

std::optional<double> cpu_quota(const fs::path& root) {
  return tightest(root, "cpu", cpu_quota_in);
}

unsigned cores_within(std::optional<double> quota, unsigned cores) {
  return quota && *quota < cores ? static_cast<unsigned>(std::ceil(*quota)) : cores;
}

std::optional<std::uint64_t> free_memory(const fs::path& root) {
  return tightest(root, "memory", free_memory_in);
}

}  // namespace uniq::cgroup

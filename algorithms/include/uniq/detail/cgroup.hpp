// The limits that Linux's control groups, of version 1 or 2, put on this process. The process's own
// group and each of its ancestors may set one, and the tightest counts. Each call reads the files
// anew. `root` is the folder that holds /proc and /sys.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace uniq::cgroup {

/// Returns the CPU quota in cores: 1.5 allows 150 ms of CPU time in every 100 ms. The result is
/// empty if there is no quota.
std::optional<double> cpu_quota(const std::filesystem::path& root = "/");

/// Returns how many of `cores` the quota can keep busy. A fraction of a core counts as one.
unsigned cores_within(std::optional<double> quota, unsigned cores);

/// The memory limit, less what the group already uses. Inactive page cache does not count as used,
/// since the kernel reclaims it first. Empty if there is no limit.
std::optional<std::uint64_t> free_memory(const std::filesystem::path& root = "/");

}  // namespace uniq::cgroup

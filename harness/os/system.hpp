// Asks Linux about the CPUs and the memory that this process can use.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace uniqbench {

/// The file's first line, or nothing if the file cannot be read.
std::string first_line(const std::filesystem::path& path);

/// The value of the first line "name: value" in a file such as /proc/meminfo.
std::optional<std::string> proc_field(const std::filesystem::path& path, std::string_view name);
/// The same for a value in kB, converted to bytes. 0 if the file has no such line.
std::uint64_t proc_bytes(const std::filesystem::path& path, std::string_view name);

struct ProcessEvents {
  double page_faults = 0;
  double context_switches = 0;  ///< Of the threads that are still alive.
};

/// The sum over some running processes, since each started.
ProcessEvents events_of(const std::vector<pid_t>& processes);

/// The CPU time that this process's control groups allow, in cores. Empty if they set no quota.
std::optional<double> cpu_quota();

/// The number of CPUs that this process may run on, but no more than its quota, rounded up.
unsigned usable_cores();

/// The frequency governor of the CPUs that this process may run on, or a list if they differ. Empty
/// if they have none, as in most virtual machines.
std::optional<std::string> frequency_governor();

/// The bytes that can be allocated without swapping, or passing the limit of a control group or of
/// ulimit.
std::uint64_t available_memory();

/// Throws MemoryError if less memory is available than `what` needs.
void require_memory(std::string_view what, std::uint64_t bytes);

}  // namespace uniqbench

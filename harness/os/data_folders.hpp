// The files that are shipped with the program, and the Python that runs its scripts.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace uniqbench {

/// Finds "configs", "peers", "_reports" or "completions". The folder is beside the program in a
/// build or a wheel, and otherwise where `cmake --install` puts it. It may be missing if the
/// program was copied alone.
std::filesystem::path data_folder(std::string_view name);

/// Names the Python whose packages are offered as backends. Without it there are no peers.
inline constexpr const char* python_variable = "UNIQBENCH_PYTHON";

/// The value of `python_variable`, or empty.
std::string default_python();

/// The Python that runs the program's own scripts: `default_python`, or else the python3 on the
/// PATH.
std::string script_python();

}  // namespace uniqbench

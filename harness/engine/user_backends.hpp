// The user's own backends: plugins and Python functions. Only a flag ever names one, so that
// opening a config or a stored run loads no code.
#pragma once

#include <string>
#include <vector>

#include "engine/capabilities.hpp"

namespace uniqbench {

struct UserBackends {
  std::vector<std::string> plugins;           ///< The paths of shared libraries.
  std::vector<std::string> python_functions;  ///< Each as in "kernels.py:my_unique".
};

/// Adds the plugin as the last backend. `program` is the worker that will load it. Throws
/// InputError.
void add_plugin(Capabilities& capabilities, WorkerCommand program, const std::string& library);

/// `program` will load the plugins, and `python` the functions. Throws InputError.
void add_user_backends(Capabilities& capabilities, const UserBackends& backends,
                       const WorkerCommand& program, const std::string& python);

/// What this program can run with the default Python, and then the user's backends.
Capabilities ask_capabilities(const UserBackends& backends);

}  // namespace uniqbench

#include "cli/user_backend_flags.hpp"

#include "cli/command.hpp"

namespace uniqbench {

Flags user_backend_flags(UserBackends& backends) {
  return {{"--plugin", "LIB", "A backend in a shared library; see docs/plugins.md",
           into(backends.plugins), Flag::Use::repeatable},
          {"--python-backend", "FILE:NAME", "A Python function as a backend",
           into(backends.python_functions), Flag::Use::repeatable}};
}

std::string user_backend_words(const UserBackends& backends) {
  return flag_words("--plugin", backends.plugins) +
         flag_words("--python-backend", backends.python_functions);
}

}  // namespace uniqbench

// The flags that name the user's own backends.
#pragma once

#include <string>

#include "cli/flag.hpp"
#include "engine/user_backends.hpp"

namespace uniqbench {

Flags user_backend_flags(UserBackends& backends);

/// Those flags as words for a shell, for a command that repeats some work.
std::string user_backend_words(const UserBackends& backends);

}  // namespace uniqbench

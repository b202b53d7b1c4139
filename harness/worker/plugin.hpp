// Wraps a plugin as a backend. A command that checks answers loads plugins only in workers, so a
// faulty one cannot corrupt the parent.
#pragma once

#include <string>

#include "uniq/backend.hpp"

namespace uniqbench {

/// A process loads at most one plugin. Throws uniq::Unavailable if the library is not a valid
/// plugin.
uniq::Backend load_plugin(const std::string& path);

}  // namespace uniqbench

// A plugin as a backend. Only a worker loads one, so that it cannot harm its judge.
#pragma once

#include <string>

#include "uniq/backend.hpp"

namespace uniqbench {

/// A process has at most one. Throws uniq::Unavailable with what is wrong with the library.
uniq::Backend load_plugin(const std::string& path);

}  // namespace uniqbench

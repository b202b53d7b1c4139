// The frameworks that `like` names.
#pragma once

#include <string>
#include <vector>

#include "uniq/like.hpp"

namespace uniqbench {

/// Throws InputError.
const uniq::Preset& parse_preset(const std::string& name);
std::vector<std::string> preset_names();

}  // namespace uniqbench

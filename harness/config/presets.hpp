// Looks up the framework presets that `like` and `--like` name.
#pragma once

#include <string>
#include <vector>

#include "uniq/like.hpp"

namespace uniqbench {

/// Throws InputError for an unknown name.
const uniq::Preset& parse_preset(const std::string& name);
std::vector<std::string> preset_names();

}  // namespace uniqbench

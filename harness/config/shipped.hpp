// The configs that come with the program.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace uniqbench {

/// Their names, sorted, as in "default" and "like/tvm".
std::vector<std::string> shipped_configs();

/// The file at that path, or else the shipped config of that name. Throws InputError.
std::filesystem::path find_config(const std::string& path_or_name);

}  // namespace uniqbench

// The JSON that `uniqbench list --json` prints.
#pragma once

#include <string>
#include <vector>

#include "model/messages.hpp"

namespace uniqbench {

std::string backend_list_json(const std::vector<BackendDescription>& backends);

}  // namespace uniqbench

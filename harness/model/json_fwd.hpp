// Names the JSON type without defining it. Headers include this; only sources include json.hpp.
#pragma once

#include <nlohmann/json_fwd.hpp>

namespace uniqbench {

/// Objects keep their keys in the order of insertion, so stored files read in a fixed order.
using Json = nlohmann::ordered_json;

}  // namespace uniqbench

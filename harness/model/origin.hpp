// Reads a backend's origin from another program or a stored run.
#pragma once

#include <optional>
#include <string_view>

#include "model/names.hpp"

namespace uniqbench {

/// Returns nothing for an unknown name. The origin is optional wherever it is stored or sent, so a
/// name that a later version adds is not an error.
inline std::optional<uniq::Origin> origin_named(std::string_view name) {
  for (const uniq::Origin origin : all_values<uniq::Origin>()) {
    if (name_of(origin) == name) return origin;
  }
  return std::nullopt;
}

}  // namespace uniqbench

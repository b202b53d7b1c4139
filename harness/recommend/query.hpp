// What the user asks `recommend`: which call they make, with which framework, and which backends
// may be chosen.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "config/request_choices.hpp"
#include "model/constraints.hpp"

namespace uniqbench {

struct Query {
  RequestChoices settings;
  std::vector<std::string> backend_patterns;  ///< No pattern allows every backend.
  std::uint64_t max_memory = 0;               ///< In bytes. 0 means no limit.
  std::optional<std::string> framework;       ///< The backend that the user calls today.

  /// Its `backends` are left empty, since the patterns must first be matched with some names.
  Constraints constraints() const;
};

}  // namespace uniqbench

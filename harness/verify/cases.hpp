// The inputs that `verify` gives every backend.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "model/inputs.hpp"

namespace uniqbench {

struct Case {
  std::string name;
  Inputs inputs;  ///< Given in turn, with one workspace.
  uniq::Options options;
  /// The cases on one input follow each other, and count from 0.
  std::size_t variant = 0;
};

/// Inputs that broke other libraries, and sizes round each power of two, in every order and under
/// every NaN rule. Several cases share a name.
std::vector<Case> fixed_cases();

/// Named "random-NUMBER". It depends on nothing but its arguments.
Case random_case(std::uint64_t seed, std::size_t number);

}  // namespace uniqbench

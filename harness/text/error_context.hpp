// Says which flag or file an error is about.
#pragma once

#include <string>
#include <string_view>

#include "text/errors.hpp"

namespace uniqbench {

/// Returns `action()`. If that throws an InputError, its message gets `context` in front, as in
/// "--seed: 'x' is not allowed".
template <class Action>
auto in_context(std::string_view context, Action action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw InputError(std::string(context) + ": " + error.what());
  }
}

}  // namespace uniqbench

#pragma once

#include <functional>

namespace uniq::detail {

/// A parameter type that refers to a lambda without copying it. A std::function that held a copy
/// would allocate in every call, and a call with a warm workspace must not allocate.
template <class... Arguments>
struct FunctionRef : std::function<void(Arguments...)> {
  template <class Body>
  // NOLINTNEXTLINE(google-explicit-constructor): it stands in for its argument.
  FunctionRef(const Body& body) : std::function<void(Arguments...)>(std::cref(body)) {}
};

}  // namespace uniq::detail

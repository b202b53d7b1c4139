#pragma once

#include <functional>

namespace uniq::core {

/// A parameter that refers to a lambda. A std::function that held a copy would allocate in every
/// call, which a warm workspace must not.
template <class... Arguments>
struct BodyRef : std::function<void(Arguments...)> {
  template <class Body>
  // NOLINTNEXTLINE(google-explicit-constructor): it stands in for its argument.
  BodyRef(const Body& body) : std::function<void(Arguments...)>(std::cref(body)) {}
};

}  // namespace uniq::core

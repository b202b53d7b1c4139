// Another thread may write to the input during a call. The answer may then be wrong, but the call
// must stay within its memory. So code that reads an element a second time checks or clamps each
// index that follows from it. Code that works on its own copy of the keys needs no check.
#pragma once

namespace uniq::detail {

[[noreturn, gnu::cold]] void throw_input_changed();

/// Throws InputChanged if `holds` is false. The condition must be true for every input that does
/// not change.
inline void require_unchanged(bool holds) {
  if (!holds) throw_input_changed();
}

/// Keeps the compiler from reading the element again between a check and a use of its value.
template <class T>
T read_once(const T& element) {
  return *static_cast<const volatile T*>(&element);
}

}  // namespace uniq::detail

// The names of enums in configs, results and on the command line.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "text/errors.hpp"
#include "text/text.hpp"
#include "uniq/backend.hpp"
#include "uniq/detail/names.hpp"

namespace uniqbench {

/// An enum's names, in the order of its values. The library names its own enums, and the harness
/// specialises this for each of the others.
template <class Enum>
inline constexpr auto names = uniq::detail::names<Enum>;

template <class Enum>
std::string name_of(Enum value) {
  return names<Enum>.at(static_cast<std::size_t>(value));
}

template <class Enum>
std::vector<std::string> all_names() {
  return {names<Enum>.begin(), names<Enum>.end()};
}

template <class Enum>
constexpr auto all_values() {
  std::array<Enum, names<Enum>.size()> values{};
  for (std::size_t i = 0; i < values.size(); ++i) values.at(i) = static_cast<Enum>(i);
  return values;
}

/// All but strings.
constexpr auto number_dtypes() {
  std::array<uniq::DType, static_cast<std::size_t>(uniq::DType::string)> dtypes{};
  std::copy_n(all_values<uniq::DType>().begin(), dtypes.size(), dtypes.begin());
  return dtypes;
}

constexpr std::size_t index_of(uniq::Output output) { return static_cast<std::size_t>(output); }

/// Throws InputError with the allowed names.
template <class Enum>
Enum parse_name(std::string_view text) {
  for (const Enum value : all_values<Enum>()) {
    if (name_of(value) == text) return value;
  }
  throw InputError("'" + std::string(text.substr(0, 60)) + "' is not known; " +
                   suggest(text, all_names<Enum>()));
}

}  // namespace uniqbench

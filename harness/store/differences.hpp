// Compares two manifests. They are compared as they are stored, so that a field that this version
// does not know counts too, and a difference has the name that the user sees in run.json.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/manifest.hpp"

namespace uniqbench {

struct Difference {
  std::string what;  ///< The path of the value in run.json, as in "build/compiler".
  // The two values as JSON text, or "absent".
  std::string before;
  std::string after;

  std::string text() const;
  /// Whether the value is at one of these paths, or below one.
  bool lies_in(std::initializer_list<std::string_view> paths) const;
};

Json to_json(const std::vector<Difference>& differences);

/// Every value that the two manifests do not share.
std::vector<Difference> differences_between(const Manifest& before, const Manifest& after);

/// The differences that could change a time when the code did not change: those of the machine,
/// the compiler, its flags, the libraries, the method and the input.
std::vector<Difference> differences_of_setup(const Manifest& before, const Manifest& after);

/// The first difference that forbids adding the `current` run's cells to the `stored` run.
std::optional<Difference> obstacle_to_resuming(const Manifest& stored, const Manifest& current);

/// Equal for runs on the same kind of hardware. A reboot or a software upgrade does not change it.
std::string hardware_key(const Manifest& manifest);

}  // namespace uniqbench

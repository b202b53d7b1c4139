// Expands one entry of a config's "sweeps" into scenarios.
#pragma once

#include <cstddef>
#include <filesystem>
#include <vector>

#include "config/document.hpp"
#include "config/plan.hpp"

namespace uniqbench {

/// A scenario takes seconds, so this limit is far above any sweep that could finish.
inline constexpr std::size_t max_scenarios = 100'000;

/// Checks a sweep's keys, and returns it with the default of each axis that it leaves out.
Json with_defaults(const ConfigValue& sweep);

/// The Cartesian product of the sweep's axes. The sweep must come from `with_defaults`. Paths of
/// files are relative to `folder`.
std::vector<Scenario> expand_sweep(const ConfigValue& sweep, const std::filesystem::path& folder);

}  // namespace uniqbench

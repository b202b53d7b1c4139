#pragma once

#include <cstddef>
#include <filesystem>
#include <vector>

#include "config/document.hpp"
#include "config/plan.hpp"

namespace uniqbench {

/// Far above any sweep that could finish. Each step takes seconds.
inline constexpr std::size_t max_steps = 100'000;

/// Checks a sweep's keys, and returns it with the default of each axis that it leaves out.
Json with_defaults(const Node& sweep);

/// The product of the axes of a sweep that has its defaults. Files are found from `folder`.
std::vector<Step> expand_sweep(const Node& sweep, const std::filesystem::path& folder);

}  // namespace uniqbench

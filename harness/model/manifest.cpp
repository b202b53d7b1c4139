#include "model/manifest.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/json.hpp"
#include "uniq/backend.hpp"

namespace uniqbench {

ResolvedConfig::ResolvedConfig(Json config)
    : name_(text_or_empty(config, "name")),
      heap_(text_or_empty(config, "heap")),
      document_(std::move(config)) {}

std::string ShardRecord::flag() const { return fmt::format(" --shard {}/{}", index, count); }

bool Manifest::was_in_python(std::string_view backend) const {
  return std::ranges::find(in_python, backend) != in_python.end();
}

std::string method_of(const Manifest& manifest) {
  const std::string& heap = manifest.config.heap();
  const bool through_package = std::ranges::any_of(
      uniq::backends(), [&](const uniq::Backend& own) { return manifest.was_in_python(own.name); });
  return (heap.empty() ? "an uncontrolled heap" : "a " + heap + " heap") +
         (through_package ? " and the Python package" : "");
}

}  // namespace uniqbench

#include "config/presets.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "text/errors.hpp"
#include "text/text.hpp"

namespace uniqbench {

std::vector<std::string> preset_names() {
  std::vector<std::string> known;
  for (const uniq::Preset& preset : uniq::presets()) known.emplace_back(preset.name);
  return known;
}

const uniq::Preset& parse_preset(const std::string& name) {
  const auto known = preset_names();
  if (std::ranges::count(known, name) > 0) return uniq::find_preset(name);
  throw InputError(fmt::format("'{}' is not known; {}", name, suggest(name, known)));
}

}  // namespace uniqbench

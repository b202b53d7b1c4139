// run.json: what was run, where, and with which build. docs/results.md describes the fields.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/card.hpp"
#include "common/request.hpp"

namespace uniqbench {

inline constexpr int schema_version = 1;

struct RunSetup {
  std::string config_json;            ///< The resolved config.
  std::vector<std::string> backends;  ///< Those of the config that the command line kept.
  std::string cell;                   ///< The one cell asked for, if any.
  int generator_version = 0;
  std::map<std::string, std::string> input_hashes;  ///< For each file and stream.
  Card gpu;
  std::map<std::string, std::string> peer_versions{};
};

Json make_manifest(const RunSetup& setup);

/// The first difference that would make the two runs' cells unfit to stand together.
std::optional<std::string> find_difference(const Json& stored, const Json& current);

/// One line on the machine, for the top of a table.
std::string describe_machine(const uniq::GpuInfo& gpu);

}  // namespace uniqbench

#include "model/build.hpp"

#include "model/json.hpp"

namespace uniqbench {

Json to_json(const Build& build) {
  if (!build.source.is_null() || build == Build{}) return build.source.json();
  Json libraries = Json::object();
  for (const auto& [name, version] : build.libraries) libraries[name] = version;
  return {{"version", build.version},
          {"commit", null_if_empty(build.commit.id)},
          {"dirty", build.commit.dirty},
          {"compiler", build.compiler},
          {"type", build.type},
          {"flags", build.flags},
          {"cuda_architectures", null_if_empty(build.cuda_architectures)},
          {"gpu_sources", build.gpu_sources},
          {"libraries", libraries},
          {"program_hash", build.program_hash}};
}

Build build_from_json(const Json& json) {
  Build build{.version = text_or_empty(json, "version"),
              .commit = commit_from_json(json),
              .compiler = text_or_empty(json, "compiler"),
              .type = text_or_empty(json, "type"),
              .flags = text_or_empty(json, "flags"),
              .cuda_architectures = text_or_empty(json, "cuda_architectures"),
              .gpu_sources = text_or_empty(json, "gpu_sources"),
              .program_hash = text_or_empty(json, "program_hash"),
              .source = JsonDocument(json)};
  for (const auto& library : member_or_null(json, "libraries").items()) {
    if (library.value().is_string()) {
      build.libraries.emplace_back(library.key(), library.value().get<std::string>());
    }
  }
  return build;
}

}  // namespace uniqbench

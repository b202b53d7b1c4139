// Reads and writes run.json. docs/results.md describes the fields.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "model/manifest.hpp"

namespace uniqbench {

inline constexpr int schema_version = 1;

/// Throws InputError if the folder has no manifest, or one that is damaged or has a newer schema.
/// A field that only describes the run is left empty if it is missing or has the wrong type.
Manifest read_manifest(const std::filesystem::path& folder);

/// The manifest as it is stored, or as it would be.
JsonDocument document_of(const Manifest& manifest);

/// The contents of run.json.
std::string manifest_text(const Manifest& manifest);

/// Changes a manifest that was read from a file. The values that `edit` changes are replaced in its
/// `source` too. All others stay as they were stored, even those that this version does not know.
void edit_manifest(Manifest& manifest, const std::function<void(Manifest&)>& edit);

}  // namespace uniqbench

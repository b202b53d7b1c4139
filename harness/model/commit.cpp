#include "model/commit.hpp"

#include <fmt/format.h>

#include "model/json.hpp"
#include "os/git.hpp"

namespace uniqbench {

Commit commit_around(const fs::path& file) {
  const fs::path folder = fs::canonical(file).parent_path();
  const auto id = find_commit(folder, "HEAD");
  return id ? Commit{*id, has_uncommitted_changes(folder)} : Commit{};
}

Commit commit_from_json(const Json& json) {
  return {text_or_empty(json, "commit"), member_or_null(json, "dirty") == true};
}

std::string short_commit(const Commit& commit) {
  constexpr std::size_t digits = 10;
  if (commit.id.empty()) return "";
  return commit.id.substr(0, digits) + (commit.dirty ? "+changes" : "");
}

std::string with_commit(const std::string& name, const Commit& commit) {
  return commit.id.empty() ? name : fmt::format("{} ({})", name, short_commit(commit));
}

}  // namespace uniqbench

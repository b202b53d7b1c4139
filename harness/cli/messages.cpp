#include "cli/messages.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "text/text.hpp"

namespace uniqbench {

template <>
inline constexpr std::array names<ErrorKind>{"input", "memory", "environment"};

namespace {

void print_message(const std::string& kind, const char* prefix, std::string_view text) {
  const char* style = std::getenv("UNIQBENCH_MESSAGES");
  const bool as_json = style != nullptr && std::string_view(style) == "json";
  // Python's callers have no --help to see.
  constexpr std::string_view hint = "; see --help";
  if (as_json && text.ends_with(hint)) text.remove_suffix(hint.size());
  const std::string message = printable(text);
  // The JSON starts on a new line, because a worker may have left one unfinished.
  const std::string line =
      as_json ? "\n" + Json{{"kind", kind}, {"message", message}}.dump() : prefix + message;
  // Unlike fmt::print, this does not throw if standard error is closed or full.
  std::fputs((line + "\n").c_str(), stderr);
}

}  // namespace

void inform(std::string_view text) { fmt::print(stderr, "{}\n", printable(text)); }

void warn(std::string_view text) { print_message("warning", "warning: ", text); }

void complain(std::string_view text, ErrorKind kind) {
  print_message(name_of(kind), "uniqbench: ", text);
}

void print_notices(const PlanNotices& notices) {
  for (const std::string& note : notices.notes) inform(note);
  for (const std::string& warning : notices.warnings) warn(warning);
}

void warn_unless_release(std::string_view who, std::string_view build_type) {
  if (build_type.empty() || build_type == "Release" || build_type == "RelWithDebInfo") return;
  warn(fmt::format("{} is not a release build, so its times say little", who));
}

}  // namespace uniqbench

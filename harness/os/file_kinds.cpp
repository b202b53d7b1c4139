#include "os/file_kinds.hpp"

#include <algorithm>
#include <string>

#include "text/errors.hpp"

namespace uniqbench {
namespace {

using std::literals::operator""sv;

/// How much of a file is read to recognise it. This is enough for the header of any array that we
/// write, and for the comments before a policy's heading.
constexpr std::size_t telling_bytes = 1 << 14;
/// A PDF names its creator near its end, so it is read whole. No figure of ours is this large.
constexpr std::size_t most_pdf_bytes = 1 << 22;

bool starts_policy(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  const auto skip_to = [&](std::size_t at) { text.remove_prefix(std::min(at, text.size())); };
  for (;;) {
    skip_to(text.find_first_not_of(" \t\r\n"));
    if (!text.starts_with('#')) return text.starts_with("uniq-policy");
    skip_to(text.find('\n'));
  }
}

bool starts_as(std::string_view text, FileKind kind) {
  const auto has = [&](std::string_view part) { return text.find(part) != std::string_view::npos; };
  const auto is_markdown = [&](std::string_view after_title) {
    return text.starts_with("### uniqbench, ") && has("\n") &&
           text.substr(text.find('\n')).starts_with(after_title);
  };
  switch (kind) {
    case FileKind::array: return text.starts_with("\x93NUMPY");
    case FileKind::unique_output:
      return starts_as(text, FileKind::array) &&
             text.substr(0, text.find('}', text.find("'descr'")) + 2).ends_with(unique_output_mark);
    case FileKind::policy: return starts_policy(text);
    case FileKind::page: return text.starts_with("<!doctype html>") && has("<title>uniqbench: ");
    case FileKind::run_markdown: return is_markdown("\n\nOn ");
    case FileKind::run_csv: return text.starts_with("id,backend,status,median_ns,");
    case FileKind::comparison_markdown: return is_markdown("\n\n**");
    case FileKind::comparison_csv: return text.starts_with("id,backend,verdict,fails,");
    case FileKind::junit:
      return text.starts_with("<?xml") && has("\n<testsuites>\n  <testsuite name=");
    case FileKind::gbench: return text.starts_with("{\n  \"context\": {\n    \"executable\": ");
    // A paper that includes one of our figures has its marks too, but starts differently.
    case FileKind::pdf_figure:
      return text.starts_with("%PDF-1.4\n%\xAC\xDC \xAB\xBA\n") && has("/Creator (uniqbench)");
    case FileKind::svg_figure:
      return text.starts_with("<?xml") && has("?>\n<!DOCTYPE svg") &&
             has("<dc:title>uniqbench</dc:title>");
    case FileKind::png_figure:
      return text.starts_with("\x89PNG") && has("tEXtSoftware\0uniqbench"sv);
    case FileKind::latex_table: return text.starts_with("% uniqbench: ");
    case FileKind::none: break;
  }
  return false;
}

}  // namespace

bool is_of_kind(const fs::path& file, FileKind kind) {
  if (std::error_code absent; !fs::is_regular_file(file, absent)) return false;
  std::string start(kind == FileKind::pdf_figure ? most_pdf_bytes : telling_bytes, '\0');
  try {
    start.resize(Reader(file).read(std::as_writable_bytes(std::span(start))));
  } catch (const InputError&) {
    return false;
  }
  return starts_as(start, kind);
}

}  // namespace uniqbench

#include "keyfiles/file_formats.hpp"

#include <map>
#include <nlohmann/json.hpp>

#include "keyfiles/encoding.hpp"

namespace uniqbench {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t sniffed_bytes = std::size_t{1} << 16;

struct Signature {
  std::string_view format;
  std::string_view bytes;
  std::size_t offset = 0;
};

constexpr std::array<Signature, 14> signatures{{{"Parquet", "PAR1"},
                                                {"Arrow", "ARROW1\0\0"sv},
                                                {"zip", "PK\3\4"},
                                                {"zip", "PK\5\6"},
                                                {"NumPy", "\x93NUMPY"},
                                                {"NumPy", packed_strings_magic},
                                                {"HDF5", "\x89HDF\r\n"},
                                                {"SQLite", "SQLite format 3\0"sv},
                                                {"Excel", "\xd0\xcf\x11\xe0"},
                                                {"Avro", "Obj\1"},
                                                {"7z", "7z\xbc\xaf\x27\x1c"},
                                                {"XML", "<?xml "},
                                                {"safetensors", "\0\0\0\0{\""sv, 4},
                                                {"tar", "ustar", 257}}};

std::string_view format_by_signature(std::string_view start) {
  for (const auto& [format, bytes, offset] : signatures) {
    if (!start.substr(std::min(offset, start.size())).starts_with(bytes)) continue;
    const bool may_be_a_word = format == "tar" || format == "Parquet";
    if (!may_be_a_word || !looks_like_text(start)) return format;
  }
  // An Arrow stream starts with a marker, the length of its schema, and where the schema begins.
  const bool is_stream =
      start.size() > 12 && start.starts_with("\xff\xff\xff\xff") && start[4] % 8 == 0 &&
      (start.substr(7, 5) == "\0\x10\0\0\0"sv || start.substr(7, 5) == "\0\4\0\0\0"sv);
  return is_stream ? "Arrow" : "";
}

std::string_view format_by_ending(fs::path name) {
  static const std::map<fs::path, std::string_view> formats{
      {".csv", "table"},     {".tsv", "table"},
      {".txt", "text"},      {".bin", "raw"},
      {".raw", "raw"},       {".npy", "NumPy"},
      {".npz", "NumPy"},     {".parquet", "Parquet"},
      {".pq", "Parquet"},    {".arrow", "Arrow"},
      {".arrows", "Arrow"},  {".feather", "Arrow"},
      {".ipc", "Arrow"},     {".pkl", "pickle"},
      {".pickle", "pickle"}, {".pt", "pickle"},
      {".pth", "pickle"},    {".json", "JSON"},
      {".jsonl", "JSON"},    {".ndjson", "JSON"},
      {".orc", "ORC"},       {".safetensors", "safetensors"}};
  for (const char* compressed : {".gz", ".zst", ".xz", ".bz2", ".lz4"}) {
    if (name.extension() == compressed) name = name.stem();
  }
  return formats.contains(name.extension()) ? formats.at(name.extension()) : "";
}

/// Whether the text is a JSON list or object, or the start of one if it `may_be_cut`.
bool starts_json(std::string_view text, bool may_be_cut) try {
  const std::size_t first = text.find_first_not_of(" \t\r\n\xef\xbb\xbf");
  if (first == std::string_view::npos || (text[first] != '[' && text[first] != '{')) return false;
  return nlohmann::json::parse(text).is_structured();
} catch (const nlohmann::json::parse_error& error) {
  return may_be_cut && error.byte > text.size();
} catch (const nlohmann::json::out_of_range&) {
  return true;
}

}  // namespace

std::string_view detect_format(const PlainFile& file, const KeyFormat& format) {
  if (format.read_as == ReadAs::raw) return "raw";
  const std::string start = file.start(sniffed_bytes);
  const std::string_view signed_as = format_by_signature(start);
  const std::string_view named = format_by_ending(fold_case(file.name));
  if (format.read_as && signed_as != "zip") return named == "table" ? named : "text";
  if (!signed_as.empty()) return signed_as;
  if (!named.empty() && named != "text" && named != "raw") return named;
  const std::string first_line = start.substr(0, start.find('\n'));
  if (starts_json(start, true) || starts_json(first_line, false)) return "JSON";
  if (format.column || format.has_text_settings()) return "text";
  if (!named.empty()) return named;
  return looks_like_text(start) ? "text" : "raw";
}

}  // namespace uniqbench

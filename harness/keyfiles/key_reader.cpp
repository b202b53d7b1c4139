#include "keyfiles/key_reader.hpp"

#include "keyfiles/file_formats.hpp"
#include "keyfiles/text_table.hpp"
#include "model/json.hpp"
#include "os/data_folders.hpp"
#include "os/programs.hpp"
#include "os/system.hpp"

namespace uniqbench {
namespace {

Inputs read_packed_strings(const PlainFile& file) {
  Reader reader(file.path);
  std::array<std::uint64_t, 2> head{};  // The magic, and the number of strings.
  reader.read(std::as_writable_bytes(std::span(head)));
  const std::size_t bytes = reader.size() - std::min(reader.size(), sizeof head);
  require_memory(file.name, bytes);
  Inputs keys{uniq::DType::string, {{0, bytes, {head[1]}}}, std::vector<std::byte>(bytes)};
  if (reader.read(keys.bytes) != bytes || head[1] >= bytes / 8 || keys[0].offsets.front() != 0 ||
      !std::ranges::is_sorted(keys[0].offsets) ||
      keys[0].offsets.back() != std::ssize(keys[0].bytes)) {
    refuse("its packed strings are damaged");
  }
  return keys;
}

KeyReader open_array(const PlainFile& file, const KeyFormat& format, const std::string& detected) {
  KeyReader reader = file.start(packed_strings_magic.size()) == packed_strings_magic
                         ? KeyReader(file, read_packed_strings(file), detected)
                         : KeyReader(file, NpyFile(file.path, file.name), detected);
  if (!format.dtype || format.dtype == reader.dtype()) return reader;
  refuse("it holds {}, and is not converted to {}", name_of(reader.dtype()),
         name_of(*format.dtype));
}

KeyReader open_raw(const PlainFile& file, const KeyFormat& format) {
  if (!format.dtype || format.dtype == uniq::DType::string) {
    refuse(
        "it is taken for raw numbers; give their type, as with --dtype int64, or name the encoding "
        "of its text, as with --encoding utf-16le");
  }
  return {file, NpyFile(file.path, file.name, format.dtype), ", raw and little-endian"};
}

/// peers/columnar.py exports each column of a Parquet or Arrow file as an array in memory.
std::vector<KeyReader> read_with_pyarrow(const PlainFile& table, std::string_view kind,
                                         std::span<const KeyFormat> formats) {
  if (formats[0].has_text_settings()) {
    refuse(
        "the settings for text do not apply to {} files; choose a column, and give --skip-nulls to "
        "leave its nulls out",
        kind);
  }
  Json settings{{"kind", kind},
                {"skip_nulls", formats[0].skip_nulls},
                {"most_bytes", available_memory() / 4}};
  std::vector<PlainFile> arrays;
  for (const KeyFormat& format : formats) {
    settings["columns"].push_back(or_null(format.column));
    settings["targets"].push_back(arrays.emplace_back(PlainFile::in_memory(table.name)).path);
  }
  const PlainFile reply = PlainFile::in_memory(table.name);
  // The real path, because /dev/stdin and its like would name something else in the child.
  const fs::path source = table.copy ? table.path : fs::canonical(table.path);
  const std::string python = script_python();
  if (run_child({python, "-B", data_folder("peers") / "columnar.py", source, reply.path,
                 json_line(settings)}) != 0) {
    if (const std::string cause = read_file(reply.path); !cause.empty()) throw Refusal(cause);
    throw EnvironmentError(
        fmt::format("{}: {} files are read by PyArrow, which does not run in '{}'; install it with "
                    "`pip install pyarrow`, or set {} to a Python that has it",
                    table.name, kind, python, python_variable));
  }
  std::vector<KeyReader> readers;
  for (const Json& detected : Json::parse(read_file(reply.path))) {
    readers.push_back(open_array(arrays.at(readers.size()), formats[0], detected));
  }
  return readers;
}

}  // namespace

KeyReader::KeyReader(const fs::path& path, const KeyFormat& format)
    : KeyReader(std::move(read_columns(path, {&format, 1})[0])) {}

KeyReader::KeyReader(const PlainFile& file, Keys keys, const std::string& detected,
                     std::string longest_key)
    : keys_(std::move(keys)),
      header_(array() ? array()->header() : header_of(std::get<Inputs>(keys_)[0])),
      longest_key_(std::move(longest_key)),
      is_costly_(array() == nullptr || file.copy) {
  if (detected.empty()) return;
  reading_ = file.name + ": " + counted(header_.size, name_of(dtype()) + " key") + detected;
}

std::size_t KeyReader::element_bytes() const {
  const auto* parsed = std::get_if<Inputs>(&keys_);
  if (!parsed || header_.size == 0) return header_.type.bytes();
  return ((*parsed)[0].bytes.size() + header_.size - 1) / header_.size;
}

std::vector<KeyReader> read_columns(const fs::path& path, std::span<const KeyFormat> formats) {
  const KeyFormat& format = formats[0];
  PlainFile file = open_plain(path);
  try {
    file = decompressed(file);
    const bool is_zip = detect_format(file, format) == "zip";
    if (is_zip) file = member_of_zip(file, format);
    const std::string_view kind = detect_format(file, format);
    if (kind == "text" || kind == "table") return read_text(file, formats, kind == "table");
    if (kind == "Parquet" || kind == "Arrow") return read_with_pyarrow(file, kind, formats);
    if (kind != "NumPy" && kind != "raw") {
      refuse("{} files are not read; save the keys as CSV, as Parquet or with numpy.save{}", kind,
             kind == "JSON" ? ", or give --read-as lines if each line is a key" : "");
    }
    if ((format.column && !is_zip) || format.has_text_settings()) {
      refuse("it is not text, so it has no columns, header or cells to choose");
    }
    std::vector<KeyReader> readers;
    readers.push_back(kind == "raw" ? open_raw(file, format) : open_array(file, format, ""));
    // Each further column is another array of a .npz, and so another file.
    for (const KeyFormat& other : formats.subspan(1)) readers.emplace_back(path, other);
    return readers;
  } catch (const Refusal& refusal) {
    throw InputError(file.name + ": " + format.respell_flags(refusal.what()));
  }
}

}  // namespace uniqbench

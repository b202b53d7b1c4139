#include "keyfiles/unpack.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/ranges.h>
#include <zlib.h>

#include <clocale>
#include <functional>
#include <map>

#include "os/system.hpp"

namespace uniqbench {
namespace {

constexpr std::size_t chunk_bytes = std::size_t{1} << 16;
/// Only long runs of one key expand further. Data up to the second limit may expand by any factor.
constexpr std::uint64_t max_expansion = 200;
constexpr std::uint64_t any_expansion_bytes = std::uint64_t{256} << 20;

/// `read` fills some of its buffer and returns how much, or 0 at the end. `packed` says how many
/// bytes of the source that has taken so far.
PlainFile copy_to_memory(const std::string& name,
                         const std::function<std::size_t(std::span<std::byte>)>& read,
                         const std::function<std::uint64_t()>& packed = {}) {
  const PlainFile file = PlainFile::in_memory(name);
  const std::uint64_t limit = available_memory() / 2;  // Its keys need as much again.
  std::vector<std::byte> chunk(chunk_bytes);
  std::uint64_t total = 0;
  for (std::size_t got = read(chunk); got > 0; got = read(chunk)) {
    total += got;
    if (packed && total > any_expansion_bytes && total / max_expansion > packed()) {
      refuse(
          "it expands more than {} times, which is the limit beyond {}; if that is as it should "
          "be, unpack it first",
          max_expansion, bytes_text(any_expansion_bytes));
    }
    if (total > limit) {
      throw InputError(
          fmt::format("{}: it is over {}, half of the available memory", name, bytes_text(limit)));
    }
    write_all(*file.copy, std::span(chunk).first(got), name);
  }
  return file;
}

/// libarchive reads gzip too, but it skips the checksum, so a damaged file would give wrong keys.
PlainFile gunzip(const PlainFile& file) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> gzip(gzopen(file.path.c_str(), "rbe"), gzclose);
  if (!gzip) throw InputError(with_errno(file.name));
  const auto read = [&](std::span<std::byte> buffer) {
    const std::size_t got = gzfread(buffer.data(), 1, buffer.size(), gzip.get());
    int state = Z_OK;
    gzerror(gzip.get(), &state);
    if (state == Z_OK) return got;
    refuse("its gzip data is {}", state == Z_BUF_ERROR ? "truncated" : "damaged");
  };
  return copy_to_memory(file.name, read, [&] { return gzoffset(gzip.get()); });
}

class Archive {
 public:
  Archive(const PlainFile& file, std::string_view kind,
          std::initializer_list<int (*)(archive*)> formats)
      : kind_(kind) {
    for (const auto support : formats) support(handle_.get());
    expect(archive_read_open_filename(handle_.get(), file.path.c_str(), chunk_bytes) == ARCHIVE_OK);
  }

  bool is_compressed() const { return archive_filter_count(handle_.get()) > 1; }

  /// Moves to the next member, and returns its name.
  std::optional<std::string> next() {
    archive_entry* entry = nullptr;
    const int state = archive_read_next_header(handle_.get(), &entry);
    if (state == ARCHIVE_EOF) return std::nullopt;
    expect(state >= ARCHIVE_WARN && archive_entry_pathname(entry) != nullptr);
    return archive_entry_pathname(entry);
  }

  PlainFile unpack(const std::string& name) {
    const auto read = [&](std::span<std::byte> buffer) {
      const la_ssize_t got = archive_read_data(handle_.get(), buffer.data(), buffer.size());
      expect(got >= 0);
      return static_cast<std::size_t>(got);
    };
    const auto position = [&] { return archive_filter_bytes(handle_.get(), -1); };
    return copy_to_memory(name, read, [&, begin = position()] { return position() - begin; });
  }

 private:
  void expect(bool sound) const {
    if (sound) return;
    const char* cause = archive_error_string(handle_.get());
    refuse("it is a damaged or truncated {} ({})", kind_, cause ? cause : "it ends early");
  }

  std::string_view kind_;
  std::unique_ptr<archive, int (*)(archive*)> handle_{archive_read_new(), archive_read_free};
};

std::string choose_member(Archive zip, const KeyFormat& format) {
  std::vector<std::string> files;
  std::vector<std::string> arrays;
  while (const auto member = zip.next()) {
    if (member->ends_with('/') || member->starts_with("__MACOSX/")) continue;
    files.push_back(*member);
    if (member->ends_with(".npy")) arrays.push_back(member->substr(0, member->size() - 4));
  }
  if (files.empty()) refuse("it is an empty or damaged zip archive");
  if (arrays.empty() && files.size() == 1) return files[0];
  if (arrays.empty()) {
    refuse("it is a zip archive of {} with no .npy array; unpack it, or save a sheet as CSV",
           counted(files.size(), "file"));
  }
  if (!format.column && arrays.size() > 1) {
    refuse("it holds the arrays {}; choose one, as with {}", fmt::join(arrays, ", "),
           format.hint("column", arrays[0]));
  }
  const std::string name = format.column.value_or(arrays[0]);
  if (std::ranges::count(arrays, name) > 0) return name + ".npy";
  refuse("it has no array '{}'; {}", name, suggest(name, arrays));
}

}  // namespace

PlainFile PlainFile::in_memory(const std::string& name) {
  MemoryFile file(name);
  return {name, file.path, std::make_shared<const Descriptor>(std::move(file.descriptor))};
}

std::string PlainFile::start(std::size_t bytes) const {
  std::string text(bytes, '\0');
  text.resize(Reader(path).read(std::as_writable_bytes(std::span(text))));
  return text;
}

PlainFile open_plain(const fs::path& path) {
  const bool is_stdin = path == standard_input;
  const std::string name = is_stdin ? "standard input" : path.string();
  if (std::error_code error; !is_stdin && fs::is_regular_file(path, error)) return {name, path};
  static std::map<fs::path, PlainFile> copies;
  if (!copies.contains(path)) {
    Reader reader = is_stdin ? Reader(name, Descriptor(dup(STDIN_FILENO))) : Reader(path);
    copies[path] = copy_to_memory(name, std::bind_front(&Reader::read, &reader));
  }
  return copies[path];
}

PlainFile decompressed(const PlainFile& file) {
  const std::string start = file.start(3);
  if (start.empty()) return file;  // libarchive would call an empty file damaged.
  if (start == "\x1f\x8b\x08") return gunzip(file);
  Archive archive(file, "compressed file",
                  {archive_read_support_format_raw, archive_read_support_filter_zstd,
                   archive_read_support_filter_xz, archive_read_support_filter_bzip2,
                   archive_read_support_filter_lz4});
  if (!archive.is_compressed()) return file;
  archive.next();
  return archive.unpack(file.name);
}

PlainFile member_of_zip(const PlainFile& zip, const KeyFormat& format) {
  std::setlocale(LC_CTYPE, "C.UTF-8");  // libarchive gives names only in the locale's encoding.
  const std::initializer_list<int (*)(archive*)> formats{archive_read_support_format_zip_seekable};
  const std::string chosen = choose_member({zip, "zip archive", formats}, format);
  Archive archive(zip, "zip archive", formats);
  while (archive.next().value_or(chosen) != chosen) {
  }
  return archive.unpack(fmt::format("{}, {}", zip.name, chosen));
}

}  // namespace uniqbench

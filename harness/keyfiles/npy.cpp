#include "keyfiles/npy.hpp"

#include <fmt/ranges.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <sstream>

#include "model/call_settings.hpp"
#include "os/system.hpp"

namespace uniqbench {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::uint64_t not_a_time = std::uint64_t{1} << 63;
/// The header of a plain array is under 2 KiB.
constexpr std::size_t max_header_bytes = std::size_t{1} << 20;
/// The size in bytes of `max_size` such elements still fits 64 bits.
constexpr std::size_t max_characters = std::size_t{1} << 22;

/// Cuts the entry `'key':value` out of a Python dict that has no blanks, and returns the value.
std::string take_entry(std::string& dict, std::string_view key) {
  const std::size_t begin = dict.find(fmt::format("'{}':", key));
  if (begin == std::string::npos) refuse("its header lacks '{}'", key);
  const std::size_t value = begin + key.size() + 3;
  const std::size_t end =
      dict[value] == '(' ? dict.find(')', value) + 1 : dict.find_first_of(",}", value);
  std::string text = dict.substr(value, end - value);
  dict.erase(begin, end - begin);
  return text;
}

NpyType parse_descr(std::string descr) {
  if (descr.starts_with('[')) refuse("it holds a structured array; save one field of it");
  std::erase(descr, '\'');
  descr = descr.substr(0, 40);  // No supported one is so long, and messages show it.
  const std::endian order = descr.starts_with('>') ? std::endian::big : std::endian::little;
  const std::string code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  if (code.starts_with('O')) {
    refuse(
        "it holds pickled Python objects, which are never loaded; save numbers, or text as an S or "
        "U array");
  }
  if (code.starts_with('S') || code.starts_with('U')) {
    const std::uint64_t characters = parse_count(code.substr(1)).value_or(0);
    if (characters == 0 || characters > max_characters) {
      refuse("its dtype '{}' is not supported; text has 1 to {} characters", descr,
             with_commas(max_characters));
    }
    return {code.starts_with('S') ? uniq::DType::uint8 : uniq::DType::uint32, characters, order};
  }
  for (const std::string unit : {"Y", "M", "W", "D", "h", "m", "s", "ms", "us", "ns"}) {
    const bool is_time = code == "M8[" + unit + "]" || code == "m8[" + unit + "]";
    if (is_time) return {uniq::DType::int64, 0, order, code};
  }
  for (const uniq::DType dtype : number_dtypes()) {
    if (NpyType{dtype}.code() == code) return {dtype, 0, order};
  }
  refuse("its dtype '{}' is not supported; {}", descr, suggest("", all_names<uniq::DType>()));
}

Shape parse_shape(std::string tuple) {
  std::erase_if(tuple, [](char c) { return c == '(' || c == ')' || c == 'L'; });  // Python 2: 3L.
  std::istringstream extents(tuple);
  Shape shape;
  for (std::string text; std::getline(extents, text, ',');) {
    const auto extent = parse_all<std::size_t>(text);
    if (!extent) refuse("its header is malformed: '{}' is no size", text.substr(0, 24));
    if (std::ssize(shape) == max_dimensions) refuse("it has more than {} dimensions", shape.size());
    shape.push_back(*extent);
  }
  return shape;
}

/// The header is a Python dict of three entries. Nothing in it is evaluated.
NpyHeader parse_header(std::string dict) {
  std::erase_if(dict, [](unsigned char c) { return std::isspace(c) != 0; });
  std::ranges::replace(dict, '"', '\'');
  const NpyType type = parse_descr(take_entry(dict, "descr"));
  const std::string fortran_order = take_entry(dict, "fortran_order");
  NpyHeader header{type, fortran_order == "True", parse_shape(take_entry(dict, "shape"))};
  std::erase(dict, ',');
  if (dict != "{}" || (fortran_order != "True" && fortran_order != "False")) {
    refuse("its header is malformed: expected only a descr, a fortran_order and a shape");
  }
  if (std::ranges::count(header.shape, 0) > 0) header.size = 0;
  for (const std::size_t extent : header.shape) {
    if (__builtin_mul_overflow(header.size, extent, &header.size) || header.size > max_size) {
      refuse("it is oversized: its shape claims more than {} elements", with_commas(max_size));
    }
  }
  return header;
}

NpyHeader read_header(Reader& reader) {
  std::size_t left = reader.size();
  const auto read = [&](std::size_t count) {
    std::string bytes(count, '\0');
    left -= count;
    if (reader.read(std::as_writable_bytes(std::span(bytes))) == count) return bytes;
    refuse("it is truncated: it ends inside its header");
  };
  const std::string start = read(std::min(magic.size(), left));
  if (start.empty()) refuse("it is empty");
  if (start[0] == '\x80') refuse("it is a Python pickle, which is never loaded; use numpy.save");
  if (!magic.starts_with(start)) {
    refuse("it is not a .npy file: it does not start with NumPy's signature");
  }
  const std::string version = read(2);
  if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
    refuse("its format version is {}.{}; allowed: 1.0, 2.0, 3.0", version[0] & 255,
           version[1] & 255);
  }
  const std::string length = read(version[0] == 1 ? 2 : 4);
  std::size_t header_bytes = 0;
  std::memcpy(&header_bytes, length.data(), length.size());
  if (header_bytes > max_header_bytes) {
    refuse("its header is oversized: {}, and the limit is {}", bytes_text(header_bytes),
           bytes_text(max_header_bytes));
  }
  NpyHeader header = parse_header(read(header_bytes));
  const std::size_t expected = header.size * header.type.bytes();
  if (left == expected) return header;
  refuse("it is {}: its header gives {} of data, but {} follow",
         left < expected ? "truncated" : "oversized", counted(expected, "byte"), with_commas(left));
}

NpyHeader raw_header(uniq::DType dtype, std::size_t bytes) {
  const std::size_t size = bytes / uniq::size_of(dtype);
  if (bytes % uniq::size_of(dtype) == 0) return {{dtype}, false, {size}, size};
  refuse("its {} are no whole number of {} keys", counted(bytes, "byte"), name_of(dtype));
}

void swap_bytes(std::vector<std::byte>& bytes, std::size_t width) {
  for (std::size_t at = 0; at < bytes.size(); at += width) {
    std::ranges::reverse(std::span(bytes).subspan(at, width));
  }
}

std::vector<std::byte> to_c_order(const std::vector<std::byte>& fortran, const Shape& shape,
                                  std::size_t width) {
  std::vector<std::size_t> strides{width};
  for (const std::size_t extent : shape) strides.push_back(strides.back() * extent);
  std::vector<std::size_t> index(shape.size());
  std::vector<std::byte> result(fortran.size());
  for (std::size_t from = 0, to = 0; to < result.size(); to += width) {
    std::memcpy(&result[to], &fortran[from], width);
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      from += strides[axis];
      if (++index[axis] < shape[axis]) break;
      index[axis] = 0;
      from -= strides[axis + 1];
    }
  }
  return result;
}

/// Converts an element of a U array in place, and returns its new length. UTF-8 is never longer,
/// and sorts as the code points do. Surrogates are kept, since NumPy's strings may hold them.
std::size_t encode_as_utf8(std::span<std::byte> element, const std::string& name) {
  const Elements codes{uniq::DType::uint32, element};
  auto* text = reinterpret_cast<std::uint8_t*>(element.data());
  std::size_t length = 0;
  for (std::size_t i = 0; i < codes.size(); ++i) {
    const std::uint64_t code = codes.bits(i);
    if (code > UCHAR_MAX_VALUE) {
      refuse("{}: its text holds {:#x}, which is no code point", name, code);
    }
    U8_APPEND_UNSAFE(text, length, static_cast<UChar32>(code));
  }
  return length;
}

}  // namespace

std::string NpyType::code() const {
  if (!time_code.empty()) return time_code;
  if (characters > 0) return (dtype == uniq::DType::uint8 ? "S" : "U") + std::to_string(characters);
  // NumPy has no bfloat16. The one that JAX and TensorFlow add is saved as two raw bytes.
  if (dtype == uniq::DType::bfloat16) return "V2";
  constexpr std::string_view letter_of_kind = "biuf";
  return letter_of_kind[static_cast<std::size_t>(kind_of(dtype))] + std::to_string(bytes());
}

NpyFile::NpyFile(const fs::path& path, std::string name, std::optional<uniq::DType> raw)
    : name_(std::move(name)),
      reader_(path),
      header_(raw ? raw_header(*raw, reader_.size()) : read_header(reader_)) {}

std::vector<std::byte> NpyFile::read_data() {
  const NpyType& type = header_.type;
  require_memory(name_, (header_.fortran_order ? 2 : 1) * header_.size * type.bytes());
  std::vector<std::byte> bytes(header_.size * type.bytes());
  if (reader_.read(bytes) != bytes.size()) refuse("{}: it was truncated while being read", name_);
  if (type.byte_order != std::endian::native) swap_bytes(bytes, uniq::size_of(type.dtype));
  if (header_.fortran_order) bytes = to_c_order(bytes, header_.shape, type.bytes());
  for (std::size_t i = 0; !type.time_code.empty() && i < header_.size; ++i) {
    if (Elements{type.dtype, bytes}.bits(i) != not_a_time) continue;
    refuse(
        "{}: element {} is NaT, which an int64 key cannot stand for; drop it, or use the Python "
        "package",
        name_, i);
  }
  return bytes;
}

Inputs NpyFile::read() {
  const NpyType& type = header_.type;
  std::vector<std::byte> data = read_data();
  if (type.characters == 0) return {type.dtype, {{0, data.size(), header_.shape}}, std::move(data)};
  std::vector<std::string_view> strings(header_.size);
  for (std::size_t i = 0; i < strings.size(); ++i) {
    const std::span element(&data[i * type.bytes()], type.bytes());
    const std::string_view padded(
        reinterpret_cast<const char*>(element.data()),
        type.dtype == uniq::DType::uint8 ? element.size() : encode_as_utf8(element, name_));
    strings[i] = padded.substr(0, padded.find_last_not_of('\0') + 1);
  }
  Inputs inputs{uniq::DType::string};
  inputs.append_strings(strings, header_.shape);
  return inputs;
}

StagedFile stage_npy(const Destination& destination, const NpyType& type,
                     std::span<const std::size_t> shape, std::span<const std::byte> data,
                     FileKind kind) {
  const std::size_t width = uniq::size_of(type.dtype);
  std::vector<std::byte> swapped;
  std::string_view mark = width == 1 ? "|" : "<";
  if (type.byte_order == std::endian::big && width > 1) {
    swapped.assign(data.begin(), data.end());
    swap_bytes(swapped, width);
    data = swapped;
    mark = ">";
  }
  std::string header =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), ", mark, type.code(),
                  fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  const bool marked = kind == FileKind::unique_output;
  if (!marked) header += '}';
  const std::string_view end = marked ? unique_output_mark : "\n";
  // Version 1.0, then the length of a header that lets the data start at a multiple of 128.
  constexpr std::size_t before = magic.size() + 4;
  header.append(127 - (before + header.size() + end.size() - 1) % 128, ' ').append(end);
  const std::array<std::uint16_t, 2> prefix{1, static_cast<std::uint16_t>(header.size())};
  return {destination, {bytes_of(magic), std::as_bytes(std::span(prefix)), bytes_of(header), data}};
}

NpyHeader header_of(Elements keys) {
  NpyHeader header{{keys.dtype}, false, {keys.shape.begin(), keys.shape.end()}, keys.size()};
  if (keys.dtype != uniq::DType::string) return header;
  header.type = {uniq::DType::uint8, 1};
  for (std::size_t i = 0; i < keys.size(); ++i) {
    header.type.characters = std::max(header.type.characters, keys.string(i).size());
  }
  return header;
}

std::vector<std::byte> to_fixed_width(Elements strings, std::size_t width) {
  std::vector<std::byte> padded(strings.size() * width);
  for (std::size_t i = 0; i < strings.size(); ++i) {
    std::ranges::copy(bytes_of(strings.string(i)), &padded[i * width]);
  }
  return padded;
}

void write_keys(const Destination& destination, Elements keys) {
  const NpyType type = header_of(keys).type;
  std::vector<std::byte> padded;
  if (type.characters > 0) keys.bytes = padded = to_fixed_width(keys, type.characters);
  stage_npy(destination, type, keys.shape, keys.bytes).publish();
}

}  // namespace uniqbench

// Reads and writes NumPy's .npy files, versions 1 to 3. Strings are stored as S or U arrays, whose
// elements are padded with zeros to one width.
#pragma once

#include "keyfiles/key_format.hpp"
#include "model/inputs.hpp"
#include "os/files.hpp"
#include "os/staged_file.hpp"

namespace uniqbench {

struct NpyType {
  uniq::DType dtype = uniq::DType::int64;
  /// Unless it is 0, an element is text of so many uint8 (S) or uint32 (U).
  std::size_t characters = 0;
  std::endian byte_order = std::endian::little;
  std::string time_code{};  ///< For dates and durations, which are int64: as in "M8[ns]".

  std::size_t bytes() const { return uniq::size_of(dtype) * (characters > 0 ? characters : 1); }
  /// The header's `descr` without its byte order, as in "i8".
  std::string code() const;
};

struct NpyHeader {
  NpyType type{};
  bool fortran_order = false;
  Shape shape{};
  std::size_t size = 1;
};

/// A file whose header is valid and whose length agrees with it. Throws InputError.
class NpyFile {
 public:
  /// Reads only the header. A file of `raw` numbers has none, and its length gives its shape.
  NpyFile(const fs::path& path, std::string name, std::optional<uniq::DType> raw = {});

  const NpyHeader& header() const { return header_; }

  // Call one of these, once. They give C order, and this machine's byte order.
  std::vector<std::byte> read_data();
  /// Gives the array as one input. Text loses its padding, and U becomes UTF-8.
  Inputs read();

 private:
  std::string name_;
  Reader reader_;
  NpyHeader header_;
};

/// `data` is in this machine's byte order. `kind` is `array` or `unique_output`.
StagedFile stage_npy(const Destination& destination, const NpyType& type,
                     std::span<const std::size_t> shape, std::span<const std::byte> data,
                     FileKind kind = FileKind::array);

// These three store strings as an S array that is as wide as the longest.
NpyHeader header_of(Elements keys);
std::vector<std::byte> to_fixed_width(Elements strings, std::size_t width);
void write_keys(const Destination& destination, Elements keys);

}  // namespace uniqbench

// NumPy's .npy files, versions 1 to 3.
#pragma once

#include <bit>
#include <cstddef>
#include <string_view>
#include <vector>

#include "common/elements.hpp"
#include "common/files.hpp"

namespace uniqbench {

struct NpyHeader {
  uniq::DType dtype = uniq::DType::int64;
  std::endian byte_order = std::endian::little;
  bool fortran_order = false;
  std::vector<std::size_t> shape{};
  std::size_t size = 1;
};

/// Parses the Python dict of a header. Throws InputError.
NpyHeader parse_npy_header(std::string_view text);

/// A file whose header is sound and whose length agrees with it. Throws InputError with the file's
/// name and the cause.
class NpyFile {
 public:
  explicit NpyFile(const fs::path& path);

  const NpyHeader& header() const { return header_; }

  /// One input, flattened in C order, in this machine's byte order. Call it once.
  Inputs read();

 private:
  [[noreturn]] void refuse(std::string_view cause) const;
  std::string read_bytes(std::size_t count);

  fs::path path_;
  Reader reader_;
  NpyHeader header_;
};

/// As one dimension.
void write_npy(const fs::path& path, Elements elements,
               std::endian byte_order = std::endian::little);

/// The header's `descr` without its byte order, as in "i8".
std::string npy_type_code(uniq::DType dtype);

}  // namespace uniqbench

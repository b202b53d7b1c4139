// Reads one file of keys, of any kind that docs/keys.md lists.
#pragma once

#include <variant>

#include "keyfiles/npy.hpp"
#include "keyfiles/unpack.hpp"

namespace uniqbench {

/// The keys of one column. An array stays on disk until `read`, and other keys are parsed at once.
class KeyReader {
 public:
  using Keys = std::variant<NpyFile, Inputs>;

  /// Throws InputError with the file's name and the cause.
  KeyReader(const fs::path& path, const KeyFormat& format);
  /// `detected` is the end of the sentence that `reading` gives.
  KeyReader(const PlainFile& file, Keys keys, const std::string& detected,
            std::string longest_key = "a row");

  /// The header of a .npy file with the same keys. Text is as wide as its longest key.
  const NpyHeader& header() const { return header_; }
  uniq::DType dtype() const {
    return header_.type.characters > 0 ? uniq::DType::string : header_.type.dtype;
  }
  /// The mean size of a key.
  std::size_t element_bytes() const;
  /// What was detected, in a sentence for the user to check. It is empty for a .npy file.
  const std::string& reading() const { return reading_; }
  /// Where the longest key stands, as in "line 17".
  const std::string& longest_key() const { return longest_key_; }
  /// Whether the keys had to be parsed or unpacked, so that it pays to keep them.
  bool is_costly() const { return is_costly_; }

  /// Null unless the keys are an array on disk.
  NpyFile* array() { return std::get_if<NpyFile>(&keys_); }
  /// Call it once.
  Inputs read() { return array() ? array()->read() : std::get<Inputs>(std::move(keys_)); }

 private:
  Keys keys_;
  NpyHeader header_;
  std::string reading_;
  std::string longest_key_;
  bool is_costly_;
};

/// Gives a reader for each format, from one pass over the file. The formats differ only in their
/// columns. Throws InputError with the file's name and the cause.
std::vector<KeyReader> read_columns(const fs::path& path, std::span<const KeyFormat> formats);

}  // namespace uniqbench

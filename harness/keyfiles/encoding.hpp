// From a text file's bytes to the text that is cut into keys. No encoding is ever guessed: grouping
// needs no decoding, so the keys stay the file's own bytes unless their encoding is named.
#pragma once

#include "keyfiles/key_format.hpp"

namespace uniqbench {

struct Text {
  std::string content;
  std::string encoding{};  ///< The file's encoding, if it was converted to UTF-8.

  /// The number, from 1, of the line on which a view into `content` starts.
  std::size_t line_of(std::string_view part) const;
};

/// Whether a file's first bytes have a byte-order mark, or else no control characters.
bool looks_like_text(std::string_view start);

/// Converts the bytes if the format or a byte-order mark names their encoding. Throws InputError.
Text decode_text(std::string bytes, const KeyFormat& format);

/// The end of a message about `part`: how to name its encoding, or nothing if it is UTF-8.
std::string encoding_hint(std::string_view part);

/// For comparing names whatever their case.
std::string fold_case(std::string_view name);

}  // namespace uniqbench

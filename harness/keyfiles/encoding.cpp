#include "keyfiles/encoding.hpp"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>
#include <unicode/ustring.h>

namespace uniqbench {
namespace {

constexpr char dos_end_of_file = '\x1a';
/// ICU counts in 32 bits, and one byte can become three.
constexpr std::size_t max_converted_bytes = std::size_t{640} << 20;

std::int32_t icu_length(std::string_view text) {
  return static_cast<std::int32_t>(std::min(text.size(), 3 * max_converted_bytes));
}

/// UTF-16 or UTF-32, by a byte-order mark. UTF-8 needs no converting, and the marks of the rarer
/// encodings are ordinary text in others.
std::string marked_encoding(std::string_view bytes) {
  UErrorCode status = U_ZERO_ERROR;
  const char* name = ucnv_detectUnicodeSignature(bytes.data(), icu_length(bytes), nullptr, &status);
  const std::string found = name != nullptr ? name : "";
  return found.starts_with("UTF-16") || found.starts_with("UTF-32") ? found : "";
}

std::string to_utf8(std::string_view bytes, const std::string& encoding) {
  if (bytes.size() > max_converted_bytes) {
    refuse("it is over the limit of {} for converting; save it as UTF-8",
           bytes_text(max_converted_bytes));
  }
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer from(ucnv_open(encoding.c_str(), &status));
  if (from.getAlias() == nullptr) refuse("the encoding '{}' is not known", encoding);
  // ICU would otherwise replace the bytes that it cannot read, and so merge keys.
  ucnv_setToUCallBack(from.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  std::string text(3 * bytes.size(), '\0');
  text.resize(ucnv_toAlgorithmic(UCNV_UTF8, from.getAlias(), text.data(), icu_length(text),
                                 bytes.data(), icu_length(bytes), &status));
  if (status > U_ZERO_ERROR) refuse("it is not valid {}", encoding);
  return text;
}

}  // namespace

std::size_t Text::line_of(std::string_view part) const {
  const std::string_view before(content.data(), part.data());
  const auto feeds = std::ranges::count(before, '\n');
  return 1 + (feeds > 0 ? feeds : std::ranges::count(before, '\r'));
}

bool looks_like_text(std::string_view start) {
  const auto is_control = [](unsigned char c) {
    return c < ' ' && c != '\t' && c != '\n' && c != '\r' && c != dos_end_of_file;
  };
  return !marked_encoding(start).empty() || std::ranges::none_of(start, is_control);
}

Text decode_text(std::string bytes, const KeyFormat& format) {
  Text text{.content = "", .encoding = format.encoding.value_or(marked_encoding(bytes))};
  text.content = text.encoding.empty() ? std::move(bytes) : to_utf8(bytes, text.encoding);
  if (text.content.ends_with(dos_end_of_file)) text.content.pop_back();
  return text;
}

std::string encoding_hint(std::string_view part) {
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, part.data(), icu_length(part), &status);
  if (status != U_INVALID_CHAR_FOUND) return "";
  return "; the text is not UTF-8, and keeps its bytes unless you name its encoding, as with "
         "--encoding cp1252";
}

std::string fold_case(std::string_view name) {
  std::string folded;
  return icu::UnicodeString::fromUTF8(name).foldCase().toUTF8String(folded);
}

}  // namespace uniqbench

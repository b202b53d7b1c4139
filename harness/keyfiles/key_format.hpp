// The settings for reading a file of keys, which docs/keys.md describes.
#pragma once

#include <fmt/format.h>

#include <optional>

#include "model/names.hpp"

namespace uniqbench {

enum class ReadAs : std::uint8_t { raw, lines, table };
template <>
inline constexpr std::array names<ReadAs>{"raw", "lines", "table"};

enum class DecimalMark : std::uint8_t { point, comma };
template <>
inline constexpr std::array names<DecimalMark>{"point", "comma"};

enum class Quote : std::uint8_t { double_quote, none };
template <>
inline constexpr std::array names<Quote>{"double", "none"};

struct KeySetting {
  const char* name;        ///< As a config spells it.
  const char* value_name;  ///< Empty for a flag without a value.
  const char* help;
};

inline constexpr std::array<KeySetting, 11> key_settings{{
    {"column", "C", "A table's column, by its name or its number from 1; or an array of a .npz"},
    {"dtype", "D",
     "The type of raw keys, or of text (default: inferred); hex reads hexadecimal ids"},
    {"read_as", "KIND", "raw, lines or table (default: by the file's name and content)"},
    {"separator", "TEXT", "Between a table's fields, or tab or space (default: detected)"},
    {"header", "yes|no", "Whether the first row names the columns (default: detected)"},
    {"decimal", "MARK", "point or comma; the other may then group thousands"},
    {"skip", "TEXT", "Leave out the fields that hold this, or '' for empty ones. May be repeated"},
    {"skip_nulls", "", "Leave out the nulls of a Parquet or Arrow column, and empty fields"},
    {"encoding", "NAME", "Convert text from it, as in cp1252 (default: keep the file's bytes)"},
    {"quote", "double|none", "Whether a field may stand in double quotes (default: detected)"},
    {"trim", "yes|no", "Whether to drop the blanks round text (default: detected)"},
}};

/// "--read-as" for "read_as".
std::string flag_of(std::string_view setting);

/// The reader detects whatever is not set.
struct KeyFormat {
  std::optional<std::string> column{};
  std::optional<uniq::DType> dtype{};
  std::optional<ReadAs> read_as{};
  std::optional<std::string> separator{};
  std::optional<bool> header{};
  std::optional<DecimalMark> decimal{};
  std::vector<std::string> skip{};
  bool hex = false;  ///< The dtype is then uint64.
  bool skip_nulls = false;
  std::optional<std::string> encoding{};
  std::optional<Quote> quote{};
  std::optional<bool> trim{};
  bool in_config = false;  ///< Messages then name the settings as a config spells them.

  /// `setting` is a name in `key_settings`. Throws InputError for a value that is not allowed.
  void set(std::string_view setting, const std::string& value);

  bool skips(std::string_view cell) const;
  bool has_text_settings() const;

  /// How the user would give a setting: `--dtype string`, or `"dtype": "string"`.
  std::string hint(std::string_view setting, std::string_view value) const;
  /// Rewrites each flag in a message, with its value of one word, as `hint` spells it.
  std::string respell_flags(std::string message) const;

  /// "/column=id/dtype=int32". Stored ids depend on this order.
  std::string id_suffix() const;
};

/// The separator as a user types it, such as "tab".
std::string separator_name(const std::string& separator);

/// Why a file cannot be read, with the flags that would help. `read_columns` catches it, to add the
/// file's name and to respell those flags for a config.
struct Refusal : InputError {
  using InputError::InputError;
};

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> cause, Args&&... args) {
  throw Refusal(fmt::format(cause, std::forward<Args>(args)...));
}

}  // namespace uniqbench

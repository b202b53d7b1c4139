// What a user may say of a file of keys, on the command line or in a config. docs/keys.md describes
// each setting.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/names.hpp"

namespace uniqbench {

enum class ReadAs : std::uint8_t { raw, lines, table };
template <>
inline constexpr std::array names<ReadAs>{"raw", "lines", "table"};

enum class DecimalMark : std::uint8_t { point, comma };
template <>
inline constexpr std::array names<DecimalMark>{"point", "comma"};

struct KeySetting {
  const char* name;  ///< In a config.
  const char* value_name;
  const char* help;
};

inline constexpr std::array<KeySetting, 7> key_settings{{
    {"column", "C", "A table's column, by its name or its number from 1; or an array of a .npz"},
    {"dtype", "D", "The type of raw keys, or of text (default: inferred)"},
    {"read_as", "KIND", "raw, lines or table (default: by the file's name and content)"},
    {"separator", "CHAR", "Between a table's fields, or tab or space (default: detected)"},
    {"header", "yes|no", "Whether the first row names the columns (default: detected)"},
    {"decimal", "MARK", "point or comma; the other may then group thousands"},
    {"skip", "TEXT", "Leave out the fields that hold this, or '' for empty ones. May be repeated"},
}};

/// "--read-as" for "read_as".
std::string flag_of(std::string_view setting);

/// Whatever is not given is detected.
struct KeyFormat {
  std::optional<std::string> column{};
  std::optional<uniq::DType> dtype{};
  std::optional<ReadAs> read_as{};
  std::optional<char> separator{};
  std::optional<bool> header{};
  std::optional<DecimalMark> decimal{};
  std::vector<std::string> skip{};
  bool in_config = false;  ///< Only changes how a `hint` is spelled.

  /// One of `key_settings`. Throws InputError.
  void set(std::string_view setting, const std::string& value);

  /// How the user would give a setting: `--dtype string`, or `"dtype": "string"`.
  std::string hint(std::string_view setting, std::string_view value) const;

  /// "/column=id/dtype=int32". Stored ids depend on this order.
  std::string id_suffix() const;
};

/// As `set` takes it.
std::string separator_name(char separator);

}  // namespace uniqbench

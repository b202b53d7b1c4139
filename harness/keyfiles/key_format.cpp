#include "keyfiles/key_format.hpp"

#include <cctype>

namespace uniqbench {
namespace {

std::string parse_separator(const std::string& text) {
  if (text == "tab" || text == "\\t") return "\t";
  if (text == "space") return " ";
  const auto is_mark = [](unsigned char c) {
    return std::isalnum(c) == 0 && c != '"' && c != '\n' && c != '\r';
  };
  if (!text.empty() && std::ranges::all_of(text, is_mark)) return text;
  refuse("'{}' is not allowed; expected marks such as ';' or '::', or tab or space", text);
}

bool parse_yes_or_no(const std::string& text) {
  if (text == "yes" || text == "true") return true;
  if (text == "no" || text == "false") return false;
  refuse("'{}' is not allowed; expected yes or no", text);
}

}  // namespace

std::string flag_of(std::string_view setting) {
  std::string flag = fmt::format("--{}", setting);
  std::ranges::replace(flag, '_', '-');
  return flag;
}

std::string separator_name(const std::string& separator) {
  if (separator == "\t") return "tab";
  return separator == " " ? "space" : separator;
}

void KeyFormat::set(std::string_view setting, const std::string& value) {
  if (setting == "column") column = value;
  if (setting == "dtype") hex = value == "hex";
  if (setting == "dtype") dtype = hex ? uniq::DType::uint64 : parse_name<uniq::DType>(value);
  if (setting == "read_as") read_as = parse_name<ReadAs>(value);
  if (setting == "separator") separator = parse_separator(value);
  if (setting == "header") header = parse_yes_or_no(value);
  if (setting == "decimal") decimal = parse_name<DecimalMark>(value);
  if (setting == "skip") skip.push_back(value);
  if (setting == "skip_nulls") skip_nulls = parse_yes_or_no(value);
  if (setting == "encoding") encoding = value;
  if (setting == "quote") quote = parse_name<Quote>(value);
  if (setting == "trim") trim = parse_yes_or_no(value);
}

bool KeyFormat::skips(std::string_view cell) const {
  return (skip_nulls && cell.empty()) || std::ranges::count(skip, cell) > 0;
}

bool KeyFormat::has_text_settings() const {
  return separator || header || decimal || !skip.empty() || hex || encoding || quote || trim;
}

std::string KeyFormat::hint(std::string_view setting, std::string_view value) const {
  if (in_config) return fmt::format(R"("{}": "{}")", setting, value);
  return flag_of(setting) + " " + shell_word(value);
}

std::string KeyFormat::respell_flags(std::string message) const {
  if (!in_config) return message;
  for (const KeySetting& setting : key_settings) {
    const std::string flag = flag_of(setting.name) + " ";
    for (std::size_t at = 0; (at = message.find(flag, at)) != std::string::npos;) {
      const std::size_t begin = at + flag.size();
      const std::string value = message.substr(begin, message.find_first_of(" ,;", begin) - begin);
      if (*setting.value_name == '\0') {
        message.replace(at, flag.size(), fmt::format(R"("{}": true )", setting.name));
      } else {
        message.replace(at, flag.size() + value.size(),
                        hint(setting.name, value == "''" ? "" : value));
      }
    }
  }
  return message;
}

std::string KeyFormat::id_suffix() const {
  std::string id;
  if (column) id += "/column=" + *column;
  if (dtype) id += "/dtype=" + (hex ? "hex" : name_of(*dtype));
  if (read_as) id += "/read_as=" + name_of(*read_as);
  if (separator) id += "/separator=" + separator_name(*separator);
  if (header) id += *header ? "/header=yes" : "/header=no";
  if (decimal) id += "/decimal=" + name_of(*decimal);
  for (const std::string& text : skip) id += "/skip=" + text;
  if (skip_nulls) id += "/skip_nulls=yes";
  if (encoding) id += "/encoding=" + *encoding;
  if (quote) id += "/quote=" + name_of(*quote);
  if (trim) id += *trim ? "/trim=yes" : "/trim=no";
  return id;
}

}  // namespace uniqbench

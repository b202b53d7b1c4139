#include "keyfiles/rows.hpp"

#include "keyfiles/key_format.hpp"
#include "os/lines.hpp"

namespace uniqbench {
namespace {

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
constexpr std::size_t nowhere = std::string_view::npos;

}  // namespace

bool RowReader::at_separator(std::size_t at) const {
  const std::string& separator = dialect_.separator;
  if (separator.size() == 1) {
    return rest_[at] == separator[0] || (separator[0] == ' ' && rest_[at] == '\t');
  }
  return !separator.empty() && rest_.substr(at).starts_with(separator);
}

bool RowReader::ends_field(std::size_t at) const {
  return at == rest_.size() || rest_[at] == '\n' || rest_[at] == '\r' || at_separator(at);
}

std::size_t RowReader::after_blanks(std::size_t at) const {
  while (at < rest_.size() && (rest_[at] == ' ' || rest_[at] == '\t') &&
         (dialect_.separator == " " || !at_separator(at))) {
    ++at;
  }
  return at;
}

/// Finds one only if the whole field is in quotes. Other quotes are letters: `"Hi," she said`.
std::size_t RowReader::closing_quote(std::size_t opening) const {
  if (!dialect_.quoting || !rest_.substr(opening).starts_with('"')) return nowhere;
  std::size_t close = rest_.find('"', opening + 1);
  while (close != nowhere && rest_.substr(close, 2) == "\"\"") close = rest_.find('"', close + 2);
  return close != nowhere && (ends_field(close + 1) || ends_field(after_blanks(close + 1)))
             ? close
             : nowhere;
}

Field RowReader::next_field() {
  const std::size_t begin = after_blanks(0);
  const std::size_t close = closing_quote(begin);
  std::size_t end = close == nowhere ? begin : close + 1;
  while (!ends_field(end)) ++end;
  Field field{rest_.substr(0, end), trimmed(rest_.substr(begin, end - begin))};
  if (close != nowhere) field = {field.raw, rest_.substr(begin + 1, close - begin - 1), true};
  rest_.remove_prefix(after_blanks(end));
  return field;
}

bool RowReader::next(Row& row) {
  if (rest_.starts_with(byte_order_mark)) rest_.remove_prefix(3);  // Joined files each have one.
  if (rest_.empty()) return false;
  row.assign(1, next_field());
  while (!rest_.empty() && rest_[0] != '\n' && rest_[0] != '\r') {
    if (dialect_.separator != " ") rest_.remove_prefix(dialect_.separator.size());
    if (row.size() > max_line_bytes / 4) {  // Only quotes let a row go on over several lines.
      refuse("a row has more than the limit of {}", counted(max_line_bytes / 4, "cell"));
    }
    row.push_back(next_field());
  }
  // Python's csv module ends a line in "\r\r\n" on Windows, unless it is told not to.
  const std::size_t feed = rest_.substr(0, 3).find_first_not_of('\r');
  line_end_ = rest_.substr(feed != nowhere && rest_[feed] == '\n' ? feed : 0, 1);
  rest_.remove_prefix(line_end_.data() + line_end_.size() - rest_.data());
  return true;
}

bool is_blank(const Row& row) { return row.size() == 1 && row[0].text.empty() && !row[0].quoted; }

std::size_t filled_fields(const Row& row) {
  return std::ranges::count_if(row, [](const Field& field) { return !field.text.empty(); });
}

std::string_view text_of(const Row& row) { return {row.front().raw.begin(), row.back().raw.end()}; }

std::string_view trimmed(std::string_view text) {
  while (text.ends_with(' ') || text.ends_with('\t')) text.remove_suffix(1);
  while (text.starts_with(' ') || text.starts_with('\t')) text.remove_prefix(1);
  return text;
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = 0; (at = text.find(from)) != nowhere;
       text.remove_prefix(at + from.size())) {
    result.append(text.substr(0, at)).append(to);
  }
  return result.append(text);
}

}  // namespace uniqbench

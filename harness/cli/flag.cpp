#include "cli/flag.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <limits>

namespace uniqbench {

Flag Flag::required() const {
  Flag flag = *this;
  flag.use = Use::required;
  return flag;
}

Flag Flag::defaulting_to(std::string value) const {
  Flag flag = *this;
  flag.default_value = std::move(value);
  return flag;
}

Flag Flag::offering(std::vector<std::string> values) const {
  Flag flag = *this;
  flag.choices = std::move(values);
  return flag;
}

Flags concatenate(std::initializer_list<Flags> groups) {
  Flags all;
  for (const Flags& group : groups) all.insert(all.end(), group.begin(), group.end());
  return all;
}

Store into(bool& field) {
  return [&field](const std::string& /*text*/) { field = true; };
}

Store into(std::string& field) { return into(field, std::identity()); }

Store into(std::optional<std::string>& field) { return into(field, std::identity()); }

Store into(std::vector<std::string>& field) {
  return [&field](const std::string& text) { field.push_back(text); };
}

std::function<std::uint64_t(const std::string&)> count_from(std::uint64_t low, std::uint64_t high) {
  return [low, high](const std::string& text) {
    const auto value = parse_count(text);
    if (value && *value >= low && *value <= high) return *value;
    throw InputError(fmt::format("'{}' is not allowed; expected a whole number from {} to {}", text,
                                 low, with_commas(high)));
  };
}

std::function<double(const std::string&)> number_from(double low, double high) {
  return [low, high](const std::string& text) {
    const auto value = parse_number(text);
    if (value && *value >= low && *value <= high) return *value;
    throw InputError(
        fmt::format("'{}' is not allowed; expected a number from {} to {}", text, low, high));
  };
}

double parse_share(const std::string& text) {
  std::string_view digits = text;
  const bool percent = digits.ends_with('%');
  if (percent) digits.remove_suffix(1);
  // A bare 5 is refused, because it more likely means 5% than 500%.
  const auto value = parse_number(digits);
  if (value && *value >= 0 && (percent || *value <= 1)) return percent ? *value / 100 : *value;
  throw InputError(fmt::format(
      "'{}' is not allowed; expected a fraction from 0 to 1, or a percentage such as 5%", text));
}

Flag force_flag(bool& field) {
  return {"--force", "",
          "Replace a file even if it is an input, or is not an earlier output of this command",
          into(field)};
}

Flag backend_patterns_flag(std::vector<std::string>& field) {
  return {"--backend", "GLOB", "Only these backends, as in flat_hash or 'std_*'. May be repeated",
          into(field), Flag::Use::repeatable};
}

Flag seed_flag(std::string help, std::uint64_t& field) {
  return Flag{"--seed", "S", std::move(help),
              into(field, count_from(0, std::numeric_limits<std::uint64_t>::max()))}
      .defaulting_to("1");
}

std::string joined(const std::vector<std::string>& words) {
  return fmt::format("{}", fmt::join(words, ", "));
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  for (const char c : text) {
    if (c == separator) {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  return parts;
}

}  // namespace uniqbench

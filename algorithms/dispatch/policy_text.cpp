#include "dispatch/policy_text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <span>
#include <stdexcept>
#include <utility>

#include "uniq/detail/names.hpp"

namespace uniq::detail {
namespace {

using Words = std::vector<std::string_view>;

// A policy is measured only on numbers, and never in `consecutive` order.
constexpr auto policy_dtypes =
    std::span(names<DType>).first(static_cast<std::size_t>(DType::string));
constexpr auto policy_orders =
    std::span(names<Order>).first(static_cast<std::size_t>(Order::consecutive));

constexpr std::array<std::pair<std::string_view, Bounds PolicyLine::*>, 4> bounded_facts{{
    {"threads", &PolicyLine::threads},
    {"size", &PolicyLine::size},
    {"estimated_distinct", &PolicyLine::distinct},
    {"estimated_duplicates", &PolicyLine::duplicates},
}};

[[noreturn]] void reject_word(std::string_view word, std::string_view problem) {
  constexpr std::size_t max_shown = 60;
  std::string shown(word.substr(0, max_shown));
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  throw std::invalid_argument("'" + shown + "' " + std::string(problem));
}

/// Splits the text at any of the separators, and drops empty words.
Words words_of(std::string_view text, std::string_view separators) {
  Words words;
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    end = std::min(text.find_first_of(separators, begin), text.size());
    if (end > begin) words.push_back(text.substr(begin, end - begin));
  }
  return words;
}

std::uint32_t read_set(std::string_view list, std::span<const char* const> known) {
  std::uint32_t bits = 0;
  for (const std::string_view name : words_of(list, ",")) {
    const auto found = std::ranges::find(known, name);
    if (found == known.end()) {
      std::string allowed = "is not one of";
      for (const std::string_view other : known) allowed.append(" ").append(other);
      reject_word(name, allowed);
    }
    bits |= 1U << (found - known.begin());
  }
  if (bits == 0) reject_word(list, "names nothing");
  return bits;
}

Bounds read_bounds(std::string_view range) {
  const auto read = [&](std::string_view digits, double& number) {
    if (digits.empty()) return;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
    if (error != std::errc() || end != digits.end() || !std::isfinite(number) || number < 0) {
      reject_word(range, "is not a number or a range, such as 8, 100..5000 or ..0.9");
    }
  };
  const std::size_t dots = range.find("..");
  Bounds bounds;
  read(range.substr(0, dots), bounds.low);
  read(dots == std::string_view::npos ? range : range.substr(dots + 2), bounds.high);
  if (bounds.low > bounds.high) reject_word(range, "ends before it starts");
  return bounds;
}

PolicyLine read_conditions(std::span<const std::string_view> words) {
  PolicyLine line;
  Words seen;
  for (const std::string_view word : words) {
    const std::size_t equals = word.find('=');
    if (equals == std::string_view::npos || equals + 1 == word.size()) {
      reject_word(word, "is not a condition, such as size=..1000");
    }
    const std::string_view fact = word.substr(0, equals);
    const std::string_view value = word.substr(equals + 1);
    if (std::ranges::count(seen, fact) > 0) reject_word(fact, "stands twice");
    seen.push_back(fact);
    const auto* bounded =
        std::ranges::find(bounded_facts, fact, [](const auto& entry) { return entry.first; });
    if (bounded != bounded_facts.end()) {
      line.*bounded->second = read_bounds(value);
    } else if (fact == "dtype") {
      line.dtypes = read_set(value, policy_dtypes);
    } else if (fact == "order") {
      line.orders = read_set(value, policy_orders);
    } else {
      reject_word(fact,
                  "is not one of dtype order threads size estimated_distinct estimated_duplicates");
    }
  }
  return line;
}

void check_heading(const Words& words) {
  if (words.size() != 2 || words[0] != "uniq-policy") {
    throw std::invalid_argument("a policy starts with 'uniq-policy 1', in UTF-8");
  }
  if (words[1] != "1") {
    reject_word(words[1], "is a version that this library cannot read; it reads 1");
  }
}

void add_line(PolicyText& policy, std::span<const std::string_view> words) {
  if (words[0] == "measured") {
    policy.measured.push_back(read_conditions(words.subspan(1)));
    return;
  }
  if (words[0] != "use") reject_word(words[0], "is neither measured nor use");
  if (words.size() < 2 || words[1].find('=') != std::string_view::npos) {
    throw std::invalid_argument("'use' needs a backend's name first");
  }
  policy.uses.emplace_back(read_conditions(words.subspan(2))).backend = words[1];
}

}  // namespace

PolicyText parse_policy(std::string_view text) {
  if (text.size() > max_policy_bytes) throw std::invalid_argument("a policy has at most 1 MiB");
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  PolicyText policy;
  bool has_heading = false;
  for (std::size_t begin = 0, end = 0, number = 1; begin < text.size(); begin = end + 1, ++number) {
    end = std::min(text.find('\n', begin), text.size());
    const std::string_view line = text.substr(begin, end - begin);
    const Words words = words_of(line.substr(0, line.find('#')), " \t\r");
    if (words.empty()) continue;
    try {
      if (std::exchange(has_heading, true)) {
        add_line(policy, words);
      } else {
        check_heading(words);
      }
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument("line " + std::to_string(number) + ": " + error.what());
    }
  }
  if (policy.measured.empty() || policy.uses.empty()) {
    throw std::invalid_argument("a policy needs a 'measured' line and a 'use' line");
  }
  return policy;
}

}  // namespace uniq::detail

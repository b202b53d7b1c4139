#include "model/json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "text/errors.hpp"
#include "text/text.hpp"

namespace uniqbench {
namespace {

/// Copying or printing a value recurses, so a deeply nested one would overflow the stack.
constexpr std::size_t max_depth = 32;
/// nlohmann/json compares each new key of an ordered object with all the keys before it, so a wide
/// object takes quadratic time. A text may need as many comparisons as one of `max_json_keys` does.
constexpr std::size_t max_key_comparisons = max_json_keys * max_json_keys / 2;
constexpr std::size_t short_json_bytes = 4096;

/// Checks the depth and the keys while nlohmann/json parses, and builds nothing. The parser's own
/// callback would take quadratic time on a list of objects.
class LimitChecker final : public Json::json_sax_t {
 public:
  bool start_object(std::size_t /*size*/) override { return open(); }
  bool start_array(std::size_t /*size*/) override { return open(); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(std::string& name) override {
    comparisons_ += open_.back().size();
    if (comparisons_ > max_key_comparisons) {
      throw InputError(fmt::format(
          "its objects have too many keys; the limit is {} in one, or fewer in each of several",
          with_commas(max_json_keys)));
    }
    if (!open_.back().insert(name).second) {
      throw InputError(
          fmt::format("the key {} stands twice in one object", json_line(name.substr(0, 60))));
    }
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    throw InputError(json_problem(error));
  }

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(std::int64_t /*value*/) override { return true; }
  bool number_unsigned(std::uint64_t /*value*/) override { return true; }
  bool number_float(double /*value*/, const std::string& /*text*/) override { return true; }
  bool string(std::string& /*value*/) override { return true; }
  bool binary(Json::binary_t& /*value*/) override { return true; }

 private:
  bool open() {
    if (open_.size() == max_depth) {
      throw InputError(fmt::format("it is nested over {} deep", max_depth));
    }
    open_.emplace_back();
    return true;
  }
  bool close() {
    open_.pop_back();
    return true;
  }

  std::vector<std::set<std::string>> open_;  ///< The keys of each open object or list.
  std::size_t comparisons_ = 0;
};

/// Whether the text is too short, and has too few brackets, to pass the limits of depth and width.
bool is_plainly_small(std::string_view text) {
  return text.size() <= short_json_bytes &&
         std::cmp_less_equal(std::ranges::count(text, '[') + std::ranges::count(text, '{'),
                             max_depth);
}

}  // namespace

std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string json_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json parse_json(std::string_view text, JsonSource source) {
  // The parser would take a NUL for the end of the text, and silently ignore the rest.
  if (text.find('\0') != std::string_view::npos) {
    throw InputError("it has a NUL byte; save it as UTF-8 text");
  }
  const bool by_hand = source == JsonSource::hand_written;
  // `history` may read a million short lines, and checking each would double its time.
  if (LimitChecker checker; by_hand || !is_plainly_small(text)) {
    Json::sax_parse(text, &checker, Json::input_format_t::json, /*strict=*/true, by_hand);
  }
  try {
    return Json::parse(text, nullptr, /*allow_exceptions=*/true, by_hand);
  } catch (const Json::exception& error) {
    throw InputError(json_problem(error));
  }
}

std::uint64_t count_in(const Json& value, std::string_view name, std::uint64_t most) {
  if (value.is_number_unsigned() && value.get<std::uint64_t>() <= most) return value;
  throw InputError(fmt::format("{} is not a count{}", name,
                               most < UINT64_MAX ? " up to " + with_commas(most) : ""));
}

std::uint64_t count_at(const Json& object, const char* key, std::uint64_t most) {
  return count_in(object.at(key), key, most);
}

double time_in(const Json& value) {
  const double ns = value;
  if (ns >= 1e-6 && ns <= 1e18) return ns;
  throw InputError(fmt::format("{} ns is not the time of a call", ns));
}

const Json& member_or_null(const Json& object, const char* key) {
  static const Json null;
  const auto member = object.find(key);
  return member == object.end() ? null : *member;
}

std::string text_or_empty(const Json& object, const char* key) {
  const Json& member = member_or_null(object, key);
  return member.is_string() ? member.get<std::string>() : "";
}

std::uint64_t count_or_zero(const Json& object, const char* key) {
  const Json& member = member_or_null(object, key);
  return member.is_number_unsigned() ? member.get<std::uint64_t>() : 0;
}

std::string json_problem(const Json::exception& error) {
  const std::string_view message = error.what();  // "[json.exception.kind] what and where"
  return std::string(message.substr(message.find(']') + 2, 300));
}

}  // namespace uniqbench

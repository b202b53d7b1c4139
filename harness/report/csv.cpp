#include "report/csv.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "model/json.hpp"
#include "report/escapes.hpp"

namespace uniqbench {
namespace {

std::string field_of(const Json& value) {
  if (value.is_string()) return csv_field(value.get_ref<const std::string&>());
  if (value.is_array()) {
    return csv_field(fmt::format("{}", fmt::join(value.get<std::vector<std::string>>(), "+")));
  }
  return value.is_null() ? "" : value.dump();
}

}  // namespace

Csv::Csv(const std::vector<std::string>& columns)
    : text_(fmt::format("{}\n", fmt::join(columns, ","))) {
  std::ranges::replace(text_, '/', '_');
  for (const std::string& column : columns) columns_.emplace_back("/" + column);
}

Csv::~Csv() = default;

void Csv::add(const Json& row) {
  for (const Json::json_pointer& column : columns_) {
    if (row.contains(column)) text_ += field_of(row.at(column));
    text_ += ',';
  }
  text_.back() = '\n';
}

}  // namespace uniqbench

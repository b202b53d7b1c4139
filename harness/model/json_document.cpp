#include "model/json_document.hpp"

#include "model/json.hpp"

namespace uniqbench {

JsonDocument::JsonDocument(Json json)
    : json_(json.is_null() ? nullptr : std::make_shared<const Json>(std::move(json))) {}

const Json& JsonDocument::json() const {
  static const Json null;
  return json_ ? *json_ : null;
}

bool JsonDocument::operator==(const JsonDocument& other) const { return json() == other.json(); }

}  // namespace uniqbench

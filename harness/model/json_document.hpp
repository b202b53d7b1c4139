// A JSON value that typed code carries from a reader to a writer without looking inside.
#pragma once

#include <memory>

#include "model/json_fwd.hpp"

namespace uniqbench {

/// Immutable, and cheap to copy. The default is JSON's null.
class JsonDocument {
 public:
  JsonDocument() = default;
  explicit JsonDocument(Json json);

  bool is_null() const { return !json_; }
  const Json& json() const;

  bool operator==(const JsonDocument& other) const;

 private:
  std::shared_ptr<const Json> json_;
};

}  // namespace uniqbench

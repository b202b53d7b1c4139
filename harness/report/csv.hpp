// Writes CSV from rows that are given as JSON objects.
#pragma once

#include <string>
#include <vector>

#include "model/json_fwd.hpp"

namespace uniqbench {

class Csv {
 public:
  /// Each column is the path of a value in a row. "baseline/median_ns" is headed
  /// "baseline_median_ns".
  explicit Csv(const std::vector<std::string>& columns);

  Csv(const Csv&) = delete;
  Csv& operator=(const Csv&) = delete;
  ~Csv();

  /// What is absent or null is left empty, and a list of words is joined by "+".
  void add(const Json& row);

  const std::string& text() const { return text_; }

 private:
  std::vector<nlohmann::json_pointer<std::string>> columns_;
  std::string text_;
};

}  // namespace uniqbench

// The parts that every HTML page has. page/common.js lays them out.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "model/json_fwd.hpp"

namespace uniqbench {

struct Page {
  struct Failure {
    std::string text;
    std::string command{};
  };
  using Texts = std::vector<std::string>;

  std::string title;
  Texts answer;  ///< The headline, and then the sentences that support it.
  std::vector<Failure> failures{};
  std::vector<std::pair<std::string, Texts>> lists{};  ///< By title. An empty one is left out.
  std::vector<std::pair<std::string, std::string>> facts{};
  std::string command{};

  /// The whole page. `script` draws the parts that are particular to it, from `data`.
  std::string html(const char* script, Json data) const;
};

}  // namespace uniqbench

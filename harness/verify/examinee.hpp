#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "measure/abilities.hpp"
#include "measure/worker.hpp"
#include "verify/cases.hpp"

namespace uniqbench {

/// The request under which a case is judged: one workspace serves all its calls.
inline Request request_for(const Case& example) {
  return {example.options, AllocationMode::reused};
}

/// One backend under `verify`, in a worker of its own. It stops at its first finding.
class Examinee {
 public:
  struct Finding {
    Outcome outcome;
    Case smallest;  ///< The outcome is that of this case.
  };

  Examinee(Abilities::Entry backend, const Limits& limits, std::uint64_t seed)
      : backend_(std::move(backend)), limits_(limits), seed_(seed) {}

  /// `judge` is for the same case.
  void examine(const Case& example, Judge& judge);

  std::size_t passed() const { return passed_; }
  std::size_t declined() const { return declined_; }
  const std::optional<Finding>& finding() const { return finding_; }

 private:
  Outcome attempt(Judge& judge);

  Abilities::Entry backend_;
  Limits limits_;
  std::uint64_t seed_;
  std::unique_ptr<Worker> worker_;
  std::size_t passed_ = 0;
  std::size_t declined_ = 0;
  std::optional<Finding> finding_;
};

}  // namespace uniqbench

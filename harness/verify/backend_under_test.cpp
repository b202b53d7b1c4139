#include "verify/backend_under_test.hpp"

#include <algorithm>

#include "verify/shrink.hpp"

namespace uniqbench {
namespace {

constexpr std::chrono::seconds shrink_budget{20};
constexpr std::chrono::seconds failing_budget{3};
constexpr std::size_t most_reasons = 8;
/// Each timeout costs the whole limit, so a backend that keeps hanging is given up.
constexpr std::size_t most_timeouts = 2;

/// The status, and for a wrong answer the output that its reason begins with.
std::string kind_of_failure(const Outcome& outcome) {
  const std::size_t length =
      outcome.status == Status::wrong ? outcome.reason.find_first_of("[:") : 0;
  return name_of(outcome.status) + outcome.reason.substr(0, length);
}

}  // namespace

BackendUnderTest::Likeness BackendUnderTest::likeness_of(const Case& example) {
  return {example.options.order, kind_of(example.inputs.dtype), CaseRequest::of(example).rows};
}

bool BackendUnderTest::goes_on() const { return unavailable_.empty() && timeouts_ < most_timeouts; }

bool BackendUnderTest::wants(const Case& example) const {
  return goes_on() && (failing_time_ < failing_budget || !failed_.contains(likeness_of(example)));
}

bool BackendUnderTest::takes_on(const Case& example) {
  left_out_ += wants(example) ? 0 : 1;
  return wants(example);
}

void BackendUnderTest::examine(const Case& example, AnswerChecker& checker) {
  if (example.variant == 0) used_.clear();
  const std::size_t failures = failed_.size();
  const bool passed = passes(example, checker);
  if (failed_.size() > failures) return;
  if (passed) used_.push_back(CaseRequest::of(example));
  ++(passed || (goes_on() && passes_substitute(example)) ? passed_ : declined_);
}

void BackendUnderTest::examine_every_request() {
  if (goes_on()) passed_ += taken_requests().size();
}

const std::vector<CaseRequest>& BackendUnderTest::taken_requests() {
  if (!taken_) {
    const std::size_t failures = failed_.size();
    taken_ = find_requests([&](const Case& example) {
      AnswerChecker checker(example.inputs, settings_for_case(example));
      const bool passed = passes(example, checker);
      return goes_on() && failed_.size() == failures ? std::optional(passed) : std::nullopt;
    });
  }
  return *taken_;
}

bool BackendUnderTest::passes_substitute(const Case& declined) {
  // A C++ backend takes rows and strings under the requests of its flat numbers, or not at all.
  const bool flat = !CaseRequest::of(declined).rows && declined.inputs.dtype != uniq::DType::string;
  if (!flat && !backend_.in_python) return false;
  const std::optional<Case> substitute = substitute_for(declined, taken_requests(), used_);
  if (!substitute || !wants(*substitute)) return false;
  used_.push_back(CaseRequest::of(*substitute));
  AnswerChecker checker(substitute->inputs, settings_for_case(*substitute));
  return passes(*substitute, checker);
}

bool BackendUnderTest::passes(const Case& example, AnswerChecker& checker) {
  const auto start = std::chrono::steady_clock::now();
  Outcome outcome = attempt(checker);
  if (outcome.status == Status::ok) {
    answered_keys_ = answered_keys_ || !example.inputs.bytes.empty();
    return true;
  }
  if (is_finding(outcome.status)) {
    failing_time_ += std::chrono::steady_clock::now() - start;
    record_finding(example, std::move(outcome));
  } else if (outcome.status == Status::unavailable && !answered_keys_) {
    unavailable_ = outcome.reason;
  } else if (reasons_.size() < most_reasons && std::ranges::count(reasons_, outcome.reason) == 0) {
    reasons_.push_back(outcome.reason);
  }
  return false;
}

void BackendUnderTest::record_finding(const Case& example, Outcome outcome) {
  failed_.insert(likeness_of(example));
  timeouts_ += outcome.status == Status::timeout ? 1 : 0;
  if (!failure_kinds_.insert(kind_of_failure(outcome)).second) return;
  const auto fails_alike = [&](const Case& smaller) {
    AnswerChecker smaller_checker(smaller.inputs, settings_for_case(smaller));
    Outcome again = attempt(smaller_checker);
    if (kind_of_failure(again) != kind_of_failure(outcome)) return false;
    outcome = std::move(again);
    return true;
  };
  Case smallest = shrink(example, fails_alike, shrink_budget);
  findings_.push_back({std::move(outcome), std::move(smallest)});
  worker_.reset();
}

Outcome BackendUnderTest::attempt(AnswerChecker& checker) {
  try {
    if (!worker_) worker_ = start_worker_(backend_.worker, limits_, seed_);
    worker_->load(backend_.name, checker, Heap::warm);
    worker_->check(checker, {}, "");
    return {};
  } catch (const CellFailure& failure) {
    if (is_finding(failure.status)) worker_.reset();
    return Outcome::of(failure);
  }
}

}  // namespace uniqbench

#include "report/progress.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <numeric>

#include "report/terminal.hpp"
#include "text/text.hpp"

namespace uniqbench {
namespace {

constexpr std::size_t bar_width = 20;
/// The forecast counts as this many seconds of evidence, so that the first few measurements do not
/// swing the time left.
constexpr double trust_seconds = 5;

}  // namespace

Progress::Progress(std::vector<double> expected)
    : expected_(std::move(expected)),
      total_(std::accumulate(expected_.begin(), expected_.end(), 0.0)),
      on_terminal_(is_terminal(stderr)) {}

Progress::~Progress() {
  if (on_terminal_) std::fputs("\r\x1b[K", stderr);
}

void Progress::begin(std::size_t scenario, const std::string& label) {
  for (; scenario_ < scenario; ++scenario_) before_scenario_ += expected_[scenario_];
  label_ = printable(label);
  if (!on_terminal_) {
    fmt::print(stderr, "[{}/{}] {} ({})\n", scenario + 1, expected_.size(), label_, time_left(0));
  }
  update(0);
}

void Progress::update(double share) {
  if (!on_terminal_) return;
  const double done = total_ > 0 ? expected_done(share) / total_ : 0;
  const std::string bar(static_cast<std::size_t>(done * bar_width), '#');
  // With wrapping off, a narrow terminal cuts the line instead of scrolling.
  fmt::print(stderr, "\r\x1b[K\x1b[?7l[{:.<{}}] {}/{}, {}: {}\x1b[?7h", bar, bar_width,
             scenario_ + 1, expected_.size(), time_left(share), label_);
}

std::string Progress::time_left(double share) const {
  const double elapsed =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  const double done = expected_done(share);
  const double scale = (elapsed + trust_seconds) / (done + trust_seconds);
  return "about " + duration_text(std::max(0.0, total_ - done) * scale) + " left";
}

}  // namespace uniqbench

// uniqbench with a slowdown planted in one cell, for scripts/calibrate. The linker sends the
// harness's calls of Backend::run here, so rows and strings are slowed as a whole too.
//
// SLOWED="0.1 int64 1000 first" adds 10% of work to each call on 1000 int64 in first order.
#include <chrono>
#include <cstdlib>
#include <sstream>
#include <string>

#include "model/names.hpp"

namespace {

struct Slowdown {
  double share = 0;
  uniq::DType dtype{};
  std::size_t elements = 0;
  uniq::Order order{};
};

Slowdown read_slowdown() {
  const char* text = std::getenv("SLOWED");
  if (text == nullptr) return {};
  Slowdown slowdown;
  std::string dtype;
  std::string order;
  std::istringstream(text) >> slowdown.share >> dtype >> slowdown.elements >> order;
  slowdown.dtype = uniqbench::parse_name<uniq::DType>(dtype);
  slowdown.order = uniqbench::parse_name<uniq::Order>(order);
  return slowdown;
}

/// Makes the call, and then works for `share` of the time that it took, so that the share holds on
/// any machine. All that is added, the clock's readings too, is here for `--explain` to name.
template <class Call>
[[gnu::noinline]] std::size_t planted_work(double share, const Call& call) {
  using Clock = std::chrono::steady_clock;
  const auto start = Clock::now();
  const std::size_t groups = call();
  const auto end = start + (Clock::now() - start) * (1 + share);
  for (volatile std::uint64_t state = 1; Clock::now() < end;) state = state * state + 1;
  return groups;
}

}  // namespace

using Run = std::size_t(const uniq::Backend*, const uniq::InputView&, const uniq::Options&,
                        const uniq::OutputViews&, uniq::Workspace&, uniq::Stream);
// NOLINTBEGIN(misc-use-internal-linkage): the linker joins them.
Run real_run asm("__real_" BACKEND_RUN);
Run slowed_run asm("__wrap_" BACKEND_RUN);
// NOLINTEND(misc-use-internal-linkage)

std::size_t slowed_run(const uniq::Backend* backend, const uniq::InputView& input,
                       const uniq::Options& options, const uniq::OutputViews& outputs,
                       uniq::Workspace& workspace, uniq::Stream stream) {
  static const Slowdown slowdown = read_slowdown();
  const auto call = [&] { return real_run(backend, input, options, outputs, workspace, stream); };
  const bool is_slowed = input.dtype == slowdown.dtype && input.size == slowdown.elements &&
                         options.order == slowdown.order;
  return is_slowed ? planted_work(slowdown.share, call) : call();
}

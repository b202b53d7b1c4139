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

using Clock = std::chrono::steady_clock;

/// `--explain` should name this function.
[[gnu::noinline]] void planted_work(
    std::chrono::time_point<Clock, std::chrono::duration<double, std::nano>> end) {
  for (volatile std::uint64_t state = 1; Clock::now() < end;) state = state * state + 1;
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
  if (input.dtype != slowdown.dtype || input.size != slowdown.elements ||
      options.order != slowdown.order) {
    return real_run(backend, input, options, outputs, workspace, stream);
  }
  const auto start = Clock::now();
  const std::size_t groups = real_run(backend, input, options, outputs, workspace, stream);
  const std::chrono::duration<double> taken = Clock::now() - start;
  // The work is measured against the call itself, so that its share holds on any machine.
  planted_work(start + taken * (1 + slowdown.share));
  return groups;
}

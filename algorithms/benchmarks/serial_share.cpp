// Measures the share of a call's work that only one thread can do, when the call is split for 16
// workers. The linker replaces the two functions that start parallel work by ones that run the
// workers one after another and time them, so one core is enough. It prints CSV.
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <array>
#include <cstdio>
#include <string>

#include "benchmarks/support.hpp"
#include "runtime/parallel.hpp"
#include "uniq/detail/names.hpp"

namespace uniq::benchmarks {
namespace {

constexpr unsigned workers = 16;
constexpr std::size_t size = 10'000'000;

double parallel_seconds = 0;

/// Work that is split for fewer workers counts as partly serial, by Amdahl's law.
void add_parallel_work(double seconds, std::size_t used) {
  parallel_seconds += seconds * (1 - 1.0 / static_cast<double>(used)) / (1 - 1.0 / workers);
}

void measure(std::uint64_t values, bool dense, Order order) {
  const std::vector<std::int64_t> keys = drawn_keys(size, values, dense);
  WarmCall call(keys, {.order = order, .inverse = true, .counts = true, .threads = workers});
  std::array<double, 5> shares{};
  for (double& share : shares) {
    parallel_seconds = 0;
    const double seconds = seconds_of(call);
    share = 1 - parallel_seconds / seconds;
  }
  const double share = median(shares);
  std::printf("%zu,%s,%s,\"%s\",%.4f,%.1f\n", values, dense ? "dense" : "sparse",
              detail::name_of(order), std::string(call.workspace.route()).c_str(), share,
              1 / (share + (1 - share) / workers));
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names.
extern "C" void __wrap__ZN4uniq6detail11run_workersEmRKNS0_11FunctionRefIJmEEE(
    std::size_t used, const detail::FunctionRef<std::size_t>& body) {
  const auto run_each = [&] {
    for (std::size_t worker = 0; worker < used; ++worker) body(worker);
  };
  add_parallel_work(seconds_of(run_each), used);
}

extern "C" void __wrap__ZN4uniq6detail12parallel_forERKNS_4CallEmRKNS0_11FunctionRefIJmmEEEm(
    const Call& call, std::size_t items, const detail::FunctionRef<std::size_t, std::size_t>& body,
    std::size_t weight) {
  add_parallel_work(seconds_of([&] { body(0, items); }), detail::workers_for(call, items * weight));
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

}  // namespace uniq::benchmarks

int main() {
  using namespace uniq::benchmarks;
  const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism, workers);
  std::puts("drawn_from,key_range,order,route,serial_share,projected_speedup");
  tbb::task_arena(workers).execute([] {
    for (const uniq::Order order : {uniq::Order::first, uniq::Order::sorted}) {
      for (const std::uint64_t values : {100L, 10'000L, 25'000L, 50'000L, 1'000'000L, 1L << 50}) {
        measure(values, /*dense=*/false, order);
      }
      for (const std::uint64_t values : {10'000, 1'000'000, 5'000'000}) {
        measure(values, /*dense=*/true, order);
      }
    }
  });
}

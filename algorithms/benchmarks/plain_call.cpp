// Compares a plain `uniq::unique`, which allocates everything, with a call that reuses a workspace
// and its outputs. Each case runs in a new process, because malloc starts to keep large blocks by
// itself once a process has freed one. It prints CSV.
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>

#include "benchmarks/support.hpp"
#include "uniq/detail/names.hpp"

namespace uniq::benchmarks {
namespace {

void compare_calls(std::size_t size, std::uint64_t values, Order order) {
  const std::vector<std::int64_t> keys = drawn_keys(size, values, /*dense=*/false);
  const Options options{.order = order, .inverse = true, .counts = true};
  const auto plain = [&] { unique({keys.data(), size, DType::int64}, options, default_backend()); };
  WarmCall warm(keys, options);
  const auto round_of = [&](auto& call) {
    return seconds_of([&] {
      for (std::size_t done = 0; done < 2'000'000; done += size) call();
    });
  };
  std::array<double, 11> ratios{};
  for (double& ratio : ratios) ratio = round_of(plain) / round_of(warm);
  std::printf("%zu,%zu,%s,%.2f\n", size, values, detail::name_of(order), median(ratios));
}

bool compare_in_new_process(std::size_t size, std::uint64_t values, Order order) {
  std::ignore = std::fflush(stdout);
  if (fork() == 0) {
    compare_calls(size, values, order);
    _exit(std::fflush(stdout));
  }
  int status = 1;
  wait(&status);
  return status == 0;
}

}  // namespace
}  // namespace uniq::benchmarks

int main() {
  std::puts("size,drawn_from,order,plain_over_warm");
  for (const std::size_t size : {1000, 8000, 30'000, 120'000, 1'000'000}) {
    for (const std::uint64_t values : {std::size_t{50}, size / 2, std::size_t{1} << 50}) {
      for (const uniq::Order order : {uniq::Order::first, uniq::Order::sorted}) {
        if (!uniq::benchmarks::compare_in_new_process(size, values, order)) return 1;
      }
    }
  }
}

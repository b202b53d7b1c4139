// Exercises the mutant that it is linked with. For gpu_hash it says how many of 20 schedules go
// wrong. Given a CPU backend's name, it leaves the finding to ThreadSanitizer.
#include <cstdio>

#include "calls.hpp"

int main(int argc, char** argv) {
  using namespace uniq::test;
  if (argc == 1) {
    std::printf("caught by %d of 20 schedules\n", schedules_that_fail_gpu_hash(20));
    return 0;
  }
  on_four_threads([&] {
    for (int call = 0; call < 20; ++call) {
      uniq::Workspace workspace = tiny_workspace();
      run(uniq::find_backend(argv[1]), uniq::DType::int64, scattered(50'000, 9000),
          all_outputs(uniq::Order::first), workspace);
    }
  });
}

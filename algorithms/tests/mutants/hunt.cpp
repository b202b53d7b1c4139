// Says how many of 20 schedules make the gpu_hash that it is linked with go wrong.
#include <cstdio>

#include "support.hpp"

int main() {
  const int caught = uniq::test::schedules_that_fail_gpu_hash(20);
  std::printf("caught by %d of 20 schedules\n", caught);
}

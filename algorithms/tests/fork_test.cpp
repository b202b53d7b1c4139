// python/tests/test_process.py also forks while another library holds TBB's locks.
#include "runtime/fork.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <future>

#include "support.hpp"

namespace uniq::test {
namespace {

bool holds_in_child(const std::function<bool()>& condition) {
  const pid_t child = fork();
  if (child == 0) _exit(condition() ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

bool holds_in_child_of_two_threads(const std::function<bool()>& condition) {
  return std::async(std::launch::async, holds_in_child, condition).get();
}

TEST(Fork, TheChildOfASingleThreadKeepsTbb) {
  // This style starts the program anew, without the threads of earlier tests.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(_exit(holds_in_child(detail::tbb_is_safe) ? 0 : 1), testing::ExitedWithCode(0), "");
}

TEST(Fork, TheChildOfSeveralThreadsAvoidsTbbAndSoDoItsOwnChildren) {
  EXPECT_TRUE(holds_in_child_of_two_threads([] {
    return !detail::tbb_is_safe() && holds_in_child([] { return !detail::tbb_is_safe(); });
  }));
  EXPECT_TRUE(detail::tbb_is_safe());
}

}  // namespace
}  // namespace uniq::test

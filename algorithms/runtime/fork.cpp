#include "runtime/fork.hpp"

#include <pthread.h>
#include <sys/stat.h>

#include <atomic>
#include <fstream>
#include <sstream>
#include <string>

namespace uniq::detail {
namespace {

constinit std::atomic<bool> forked_among_threads = false;
/// Whether the process had other threads when it last began a fork.
constinit std::atomic<bool> forking_among_threads = false;

/// Whether this process is a fork that has run no new program since.
bool is_forked_child() {
  constexpr unsigned forked_without_exec = 0x40;  // Linux's PF_FORKNOEXEC.
  std::ifstream file("/proc/self/stat");
  std::string text;
  std::getline(file, text, '\0');
  // The flags are the seventh field after the program's name, which is in brackets.
  std::istringstream fields(text.substr(text.rfind(')') + 1));
  std::string skipped;
  for (int field = 0; field < 6; ++field) fields >> skipped;
  unsigned flags = 0;
  fields >> flags;
  return (flags & forked_without_exec) != 0;
}

/// /proc/self/task has two links, and one more for each thread.
bool has_one_thread() {
  struct stat folder{};
  return stat("/proc/self/task", &folder) == 0 && folder.st_nlink == 3;
}

/// Runs when the library is loaded. The process may already be a forked child then. Nothing is
/// known of its parent, so the parent is assumed to have had threads.
[[gnu::constructor]] void watch_for_forks() {
  forked_among_threads = is_forked_child();
  const auto before = [] { forking_among_threads = !has_one_thread(); };
  const auto in_child = [] {
    if (forking_among_threads) forked_among_threads = true;
  };
  pthread_atfork(before, nullptr, in_child);
}

}  // namespace

bool tbb_is_safe() { return !forked_among_threads; }

}  // namespace uniq::detail

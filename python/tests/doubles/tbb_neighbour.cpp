// For LD_PRELOAD: another library that uses TBB. It stops a thread for ever inside TBB's start-up,
// where the thread holds TBB's locks. A fork then copies those locks every time, and not by chance.
#include <dlfcn.h>
#include <sched.h>
#include <tbb/parallel_for.h>
#include <unistd.h>

#include <future>
#include <thread>

namespace {

/// Set only in the thread that is to stop.
thread_local std::promise<bool>* stopped = nullptr;

}  // namespace

/// TBB calls this when it starts, to count the cores.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc has reserved ones.
extern "C" int sched_getaffinity(pid_t process, size_t bytes, cpu_set_t* cpus) noexcept {
  if (stopped != nullptr) {
    stopped->set_value(true);
    while (true) pause();
  }
  const auto real =
      reinterpret_cast<decltype(&sched_getaffinity)>(dlsym(RTLD_NEXT, "sched_getaffinity"));
  return real(process, bytes, cpus);
}

/// Returns whether the thread has stopped there.
extern "C" bool stop_a_thread_inside_tbb() {
  static std::promise<bool> promise;
  std::future<bool> result = promise.get_future();
  std::thread([] {
    stopped = &promise;
    tbb::parallel_for(0, 2, [](int /*index*/) {});
    promise.set_value(false);
  }).detach();
  return result.get();
}

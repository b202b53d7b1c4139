#include "core/parallel.hpp"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <future>
#include <vector>

#include "core/pool.hpp"

namespace uniq::core {
namespace {

using Body = std::function<void(std::size_t, std::size_t)>;

#ifdef UNIQ_THREAD_SANITIZER

// ThreadSanitizer cannot see the synchronisation inside a TBB that was built without it.
void run_on_threads(std::size_t size, std::size_t /*grain*/, unsigned threads, const Body& body) {
  const std::size_t parts = threads == 0 ? 4 : threads;
  std::vector<std::future<void>> running;
  for (std::size_t part = 0; part < parts; ++part) {
    running.push_back(
        std::async(std::launch::async, body, size * part / parts, size * (part + 1) / parts));
  }
  for (auto& part : running) part.get();
}

#else

void run_on_threads(std::size_t size, std::size_t grain, unsigned threads, const Body& body) {
  const auto loop = [&] {
    tbb::parallel_for(tbb::blocked_range<std::size_t>(0, size, grain),
                      [&](const auto& range) { body(range.begin(), range.end()); });
  };
  const auto allowed = static_cast<unsigned>(tbb::this_task_arena::max_concurrency());
  if (threads == 0 || threads >= allowed) {
    loop();
  } else {
    tbb::task_arena(static_cast<int>(threads)).execute(loop);
  }
}

#endif

}  // namespace

void parallel_for(const Call& call, std::size_t size, const Body& body) {
  const std::size_t grain = Pool::of(call.workspace).tuning.parallel_grain;
  if (call.options.threads == 1 || size <= grain) {
    body(0, size);
  } else {
    run_on_threads(size, grain, call.options.threads, body);
  }
}

}  // namespace uniq::core

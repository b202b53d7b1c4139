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
void run_on_threads(const Call& call, std::size_t size, std::size_t /*grain*/, const Body& body) {
  const std::size_t parts = call.options.threads == 0 ? 4 : call.options.threads;
  std::vector<std::future<void>> running;
  for (std::size_t part = 0; part < parts; ++part) {
    running.push_back(
        std::async(std::launch::async, body, size * part / parts, size * (part + 1) / parts));
  }
  for (auto& part : running) part.get();
}

#else

void run_on_threads(const Call& call, std::size_t size, std::size_t grain, const Body& body) {
  with_threads(call, [&] {
    tbb::parallel_for(tbb::blocked_range<std::size_t>(0, size, grain),
                      [&](const auto& range) { body(range.begin(), range.end()); });
  });
}

#endif

}  // namespace

void parallel_for(const Call& call, std::size_t size, const Body& body) {
  const std::size_t grain = Pool::of(call.workspace).tuning.parallel_grain;
  if (call.options.threads == 1 || size <= grain) {
    body(0, size);
  } else {
    run_on_threads(call, size, grain, body);
  }
}

void with_threads(const Call& call, const std::function<void()>& body) {
  const unsigned threads = call.options.threads;
  const auto allowed = static_cast<unsigned>(tbb::this_task_arena::max_concurrency());
  if (threads == 0 || threads >= allowed) {
    body();
  } else {
    tbb::task_arena(static_cast<int>(threads)).execute(body);
  }
}

}  // namespace uniq::core

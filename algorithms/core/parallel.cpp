#include "core/parallel.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <future>
#include <vector>

#include "core/pool.hpp"

namespace uniq::core {
namespace {

/// Isolated, so that a caller who holds a lock is not given another of its own tasks while it
/// waits, and bound to no context, so that cancelling the caller's tasks skips none of ours.
template <class Body>
void apart_from_caller(const Body& body) {
  tbb::this_task_arena::isolate([&] {
    tbb::task_group_context context(tbb::task_group_context::isolated);
    body(context);
  });
}

}  // namespace

std::size_t workers_for(const Call& call, std::size_t size) {
  const std::size_t worth = size / Pool::of(call.workspace).tuning.parallel_grain;
  const unsigned threads = call.options.threads;
  if (threads == 1 || worth < 2) return 1;
  const auto arena = static_cast<unsigned>(tbb::this_task_arena::max_concurrency());
  return std::min<std::size_t>(worth, threads == 0 ? arena : std::min(threads, arena));
}

void run_workers(std::size_t workers, const BodyRef<std::size_t>& body) {
  if (workers == 1) {
    body(0);
    return;
  }
#ifdef UNIQ_THREAD_SANITIZER
  // ThreadSanitizer cannot see the synchronisation inside a TBB that was built without it.
  std::vector<std::future<void>> running(workers);
  for (std::size_t worker = 0; worker < workers; ++worker) {
    running[worker] = std::async(std::launch::async, body, worker);
  }
  for (auto& worker : running) worker.get();
#else
  apart_from_caller([&](tbb::task_group_context& context) {
    tbb::parallel_for(std::size_t{0}, workers, body, tbb::simple_partitioner(), context);
  });
#endif
}

void parallel_for(const Call& call, std::size_t size, const BodyRef<std::size_t, std::size_t>& body,
                  std::size_t weight) {
  const std::size_t workers = workers_for(call, size * weight);
  Claims claims = Claims::balanced(size, workers);
  run_workers(workers, [&](std::size_t /*worker*/) { claims.for_each_batch(std::cref(body)); });
}

void with_threads(const Call& call, const std::function<void()>& body) {
  const unsigned threads = call.options.threads;
  const auto allowed = static_cast<unsigned>(tbb::this_task_arena::max_concurrency());
  const auto apart = [&] {
    apart_from_caller([&](auto& context) { tbb::task_group(context).run_and_wait(body); });
  };
  if (threads == 0 || threads >= allowed) {
    apart();
  } else {
    tbb::task_arena(static_cast<int>(threads)).execute(apart);
  }
}

}  // namespace uniq::core

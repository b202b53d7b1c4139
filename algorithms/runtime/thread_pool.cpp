#include "runtime/thread_pool.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <memory>
#include <system_error>
#include <thread>

namespace uniq::detail {
namespace {

constinit std::atomic<ThreadPool*> current_pool = nullptr;

/// A forked child abandons the pool: it has none of the pool's threads, and one of them may have
/// held the mutex.
[[gnu::constructor]] void abandon_pool_at_forks() {
  pthread_atfork(nullptr, nullptr, [] { current_pool = nullptr; });
}

unsigned allowed_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(1U, std::thread::hardware_concurrency());
}

}  // namespace

struct ThreadPool::Task {
  const FunctionRef<std::size_t>& body;
  std::size_t workers;
  std::size_t started = 0;
  std::size_t finished = 0;
  std::exception_ptr failure{};
};

ThreadPool::ThreadPool() : cores_(allowed_cores()) {}

ThreadPool& ThreadPool::of_this_process() {
  ThreadPool* pool = current_pool;
  if (pool != nullptr) return *pool;
  std::unique_ptr<ThreadPool> made(new ThreadPool);
  return current_pool.compare_exchange_strong(pool, made.get()) ? *made.release() : *pool;
}

void ThreadPool::run(std::size_t workers, const FunctionRef<std::size_t>& body) {
  if (workers == 0) return;
  Task task{body, workers};
  Lock lock(mutex_);
  grow_to(std::min<std::size_t>(workers, cores_) - 1);
  open_tasks_.push_back(&task);
  for (std::size_t helper = 1; helper < workers; ++helper) task_opened_.notify_one();
  while (task.started < workers) run_next_worker(task, lock);
  task_finished_.wait(lock, [&] { return task.finished == workers; });
  if (task.failure) std::rethrow_exception(task.failure);
}

void ThreadPool::grow_to(std::size_t threads) {
  for (; threads_ < threads; ++threads_) {
    try {
      std::thread([this] { serve(); }).detach();
    } catch (const std::system_error&) {
      return;  // The system allows no more threads, so those that exist do the work.
    }
  }
}

void ThreadPool::serve() {
  Lock lock(mutex_);
  while (true) {
    task_opened_.wait(lock, [this] { return !open_tasks_.empty(); });
    run_next_worker(*open_tasks_.front(), lock);
  }
}

void ThreadPool::run_next_worker(Task& task, Lock& lock) {
  const std::size_t worker = task.started++;
  if (task.started == task.workers) std::erase(open_tasks_, &task);
  lock.unlock();
  std::exception_ptr failure;
  try {
    task.body(worker);
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  if (!task.failure) task.failure = std::move(failure);
  if (++task.finished == task.workers) task_finished_.notify_all();
}

}  // namespace uniq::detail

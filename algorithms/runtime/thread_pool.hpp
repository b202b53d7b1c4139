// Plain threads, which take TBB's place in a process that cannot use it; see fork.hpp.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <vector>

#include "runtime/function_ref.hpp"

namespace uniq::detail {

class ThreadPool {
 public:
  /// The pool lives as long as the process, and a forked child gets a new one.
  static ThreadPool& of_this_process();

  /// How many CPUs the process could run on when the pool was made.
  unsigned cores() const { return cores_; }

  /// Does what `run_workers` promises. The calling thread works too, and the other threads are
  /// started when they are first needed.
  void run(std::size_t workers, const FunctionRef<std::size_t>& body);

 private:
  struct Task;
  using Lock = std::unique_lock<std::mutex>;

  ThreadPool();
  void grow_to(std::size_t threads);
  [[noreturn]] void serve();
  void run_next_worker(Task& task, Lock& lock);

  const unsigned cores_;
  std::mutex mutex_;  ///< Guards the members below, and the tasks.
  std::size_t threads_ = 0;
  std::vector<Task*> open_tasks_;  ///< Each has a worker that has not started.
  std::condition_variable task_opened_;
  std::condition_variable task_finished_;
};

}  // namespace uniq::detail

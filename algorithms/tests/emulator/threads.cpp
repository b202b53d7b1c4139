#include <semaphore.h>

#include <barrier>
#include <deque>
#include <map>
#include <thread>
#include <utility>

#include "platform.hpp"
#include "scheduler.hpp"

namespace uniq::emulator {
namespace {

/// std::counting_semaphore shares its waiting state between all semaphores of a process. To
/// ThreadSanitizer that would order unrelated threads, and hide their races.
class Semaphore {
 public:
  Semaphore() { sem_init(&semaphore_, 0, 0); }
  Semaphore(const Semaphore&) = delete;
  Semaphore& operator=(const Semaphore&) = delete;
  ~Semaphore() { sem_destroy(&semaphore_); }

  void post() { sem_post(&semaphore_); }
  void wait() {
    while (sem_wait(&semaphore_) != 0) {  // A signal interrupted it.
    }
  }

 private:
  sem_t semaphore_{};
};

thread_local std::size_t own_index = 0;

/// A system thread that serves one launch after another. Under a sanitizer, starting a thread takes
/// far longer than running a small kernel on it.
class KeptThread {
 public:
  explicit KeptThread(std::size_t index) : thread_([this, index] { serve(index); }) {}
  KeptThread(const KeptThread&) = delete;
  KeptThread& operator=(const KeptThread&) = delete;
  ~KeptThread() { start(nullptr); }

  /// A null body ends the thread.
  void start(const std::function<void()>* body) {
    body_ = body;
    started_.post();
  }
  void wait() { finished_.wait(); }

 private:
  void serve(std::size_t index) {
    own_index = index;
    for (started_.wait(); body_ != nullptr; started_.wait()) {
      (*body_)();
      finished_.post();
    }
  }

  const std::function<void()>* body_ = nullptr;
  Semaphore started_;
  Semaphore finished_;
  std::jthread thread_;  ///< It is last, so that it is joined before the semaphores are destroyed.
};

class Threads : public Scheduler {
 public:
  void run(std::size_t threads, const std::function<void()>& body) override {
    // The barriers are made beforehand, because a lock round the map would order the threads and
    // hide their races.
    for (const std::size_t size : {warp_size, gpu::block_threads}) {
      for (std::size_t group = 0; group < threads / size; ++group) {
        barriers_.try_emplace({size, group}, size);
      }
    }
    static std::deque<KeptThread> kept;  // One launch runs at a time.
    while (kept.size() < threads) kept.emplace_back(kept.size());
    for (std::size_t thread = 0; thread < threads; ++thread) kept[thread].start(&body);
    for (std::size_t thread = 0; thread < threads; ++thread) kept[thread].wait();
  }

  std::size_t self() const override { return own_index; }
  void yield() override {}
  void meet(std::size_t size) override { barriers_.at({size, own_index / size}).arrive_and_wait(); }

 private:
  std::map<std::pair<std::size_t, std::size_t>, std::barrier<>> barriers_;
};

}  // namespace

std::unique_ptr<Scheduler> make_threads() { return std::make_unique<Threads>(); }

}  // namespace uniq::emulator

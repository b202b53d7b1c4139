#include <barrier>
#include <map>
#include <thread>
#include <utility>
#include <vector>

#include "platform.hpp"
#include "scheduler.hpp"

namespace uniq::emulator {
namespace {

class Threads : public Scheduler {
 public:
  void run(std::size_t threads, const std::function<void()>& body) override {
    // Made beforehand: a lock round them would order the threads, and hide their races.
    for (const std::size_t size : {warp_size, gpu::block_threads}) {
      for (std::size_t group = 0; group < threads / size; ++group) {
        barriers_.try_emplace({size, group}, size);
      }
    }
    std::vector<std::jthread> running;
    running.reserve(threads);
    for (std::size_t thread = 0; thread < threads; ++thread) {
      running.emplace_back([&body, thread] {
        own_index = thread;
        body();
      });
    }
  }

  std::size_t self() const override { return own_index; }
  void yield() override {}
  void meet(std::size_t size) override { barriers_.at({size, own_index / size}).arrive_and_wait(); }

 private:
  static inline thread_local std::size_t own_index = 0;
  std::map<std::pair<std::size_t, std::size_t>, std::barrier<>> barriers_;
};

}  // namespace

std::unique_ptr<Scheduler> make_threads() { return std::make_unique<Threads>(); }

}  // namespace uniq::emulator

#include <ucontext.h>

#include <array>
#include <deque>
#include <map>
#include <random>
#include <utility>
#include <vector>

#include "platform.hpp"
#include "scheduler.hpp"
#include "uniq/errors.hpp"

namespace uniq::emulator {
namespace {

constexpr std::size_t stack_bytes = std::size_t{32} << 10;

struct Fiber {
  ucontext_t context;
  std::array<std::byte, stack_bytes> stack;
};

class Fibers : public Scheduler {
 public:
  explicit Fibers(std::uint64_t seed) : random_(seed), starves_(seed % 2 == 1) {}

  void run(std::size_t threads, const std::function<void()>& body) override {
    running = this;
    body_ = &body;
    ended_ = 0;
    starved_warp_ = starves_ ? random_() % (threads / warp_size) : threads;
    if (fibers.size() < threads) fibers.resize(threads);
    for (std::size_t thread = 0; thread < threads; ++thread) {
      prepare(fibers[thread]);
      wake(thread);
    }
    while (choose_next()) swapcontext(&home_, &fibers[self_].context);
    if (ended_ < threads) {
      throw DeviceError("some threads wait at a barrier or vote that the others never reach");
    }
  }

  std::size_t self() const override { return self_; }

  void yield() override {
    wake(self_);
    suspend();
  }

  void meet(std::size_t size) override {
    std::vector<std::size_t>& arrived = waiting_[{size, self_ / size}];
    arrived.push_back(self_);
    if (arrived.size() == size) {
      for (const std::size_t thread : arrived) wake(thread);
      arrived.clear();
    }
    suspend();
  }

 private:
  void prepare(Fiber& fiber) {
    getcontext(&fiber.context);
    fiber.context.uc_stack = {fiber.stack.data(), 0, stack_bytes};
    fiber.context.uc_link = &home_;
    makecontext(&fiber.context, start, 0);
  }

  static void start() {
    (*running->body_)();
    ++running->ended_;
  }

  void wake(std::size_t thread) {
    (thread / warp_size == starved_warp_ ? starved_ : ready_).push_back(thread);
  }

  bool choose_next() {
    std::vector<std::size_t>& choices = ready_.empty() ? starved_ : ready_;
    if (choices.empty()) return false;
    std::swap(choices[random_() % choices.size()], choices.back());
    self_ = choices.back();
    choices.pop_back();
    return true;
  }

  void suspend() {
    const std::size_t from = self_;
    ucontext_t* next = choose_next() ? &fibers[self_].context : &home_;
    if (next != &fibers[from].context) swapcontext(&fibers[from].context, next);
  }

  // One launch runs at a time, and leaves its stacks to the next.
  static inline Fibers* running = nullptr;
  static inline std::deque<Fiber> fibers;

  std::mt19937_64 random_;
  bool starves_;
  const std::function<void()>* body_ = nullptr;
  ucontext_t home_{};
  std::size_t self_ = 0;
  std::size_t ended_ = 0;
  std::size_t starved_warp_ = 0;  ///< It runs only when no other thread can.
  std::vector<std::size_t> ready_;
  std::vector<std::size_t> starved_;
  std::map<std::pair<std::size_t, std::size_t>, std::vector<std::size_t>> waiting_;
};

}  // namespace

std::unique_ptr<Scheduler> make_fibers(std::uint64_t seed) {
  return std::make_unique<Fibers>(seed);
}

}  // namespace uniq::emulator

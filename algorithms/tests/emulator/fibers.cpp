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

/// A thread gets a fiber only when it first runs. Most kernels never switch, so one fiber runs all
/// their threads in turn, which is many times faster than making a fiber for each.
class Fibers : public Scheduler {
 public:
  explicit Fibers(std::uint64_t seed) : random_(seed), starves_(seed % 2 == 1) {}

  void run(std::size_t threads, const std::function<void()>& body) override {
    running = this;
    body_ = &body;
    ended_ = 0;
    starved_warp_ = starves_ ? random_() % (threads / warp_size) : threads;
    if (fibers.size() < threads) fibers.resize(threads);
    used_fibers_ = 0;
    fiber_of_.assign(threads, nullptr);
    for (std::size_t thread = 0; thread < threads; ++thread) wake(thread);
    choose_next();
    while (self_ != nobody) swapcontext(&home_, &own_fiber().context);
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
  static constexpr std::size_t nobody = SIZE_MAX;

  Fiber& own_fiber() {
    Fiber*& fiber = fiber_of_[self_];
    if (fiber == nullptr) {
      fiber = &fibers[used_fibers_++];
      prepare(*fiber);
    }
    return *fiber;
  }

  void prepare(Fiber& fiber) {
    getcontext(&fiber.context);
    fiber.context.uc_stack = {fiber.stack.data(), 0, stack_bytes};
    fiber.context.uc_link = &home_;
    makecontext(&fiber.context, start, 0);
  }

  static void start() { running->run_threads(); }

  /// Runs the chosen thread to its end, and then each next one that has not started yet.
  void run_threads() {
    Fiber* const fiber = fiber_of_[self_];
    while (true) {
      (*body_)();
      ++ended_;
      choose_next();
      if (self_ == nobody || fiber_of_[self_] != nullptr) return;
      fiber_of_[self_] = fiber;
    }
  }

  void wake(std::size_t thread) {
    (thread / warp_size == starved_warp_ ? starved_ : ready_).push_back(thread);
  }

  void choose_next() {
    std::vector<std::size_t>& choices = ready_.empty() ? starved_ : ready_;
    self_ = nobody;
    if (choices.empty()) return;
    std::swap(choices[random_() % choices.size()], choices.back());
    self_ = choices.back();
    choices.pop_back();
  }

  void suspend() {
    ucontext_t* const from = &own_fiber().context;
    choose_next();
    ucontext_t* const next = self_ != nobody ? &own_fiber().context : &home_;
    if (next != from) swapcontext(from, next);
  }

  // One launch runs at a time, and leaves its stacks to the next.
  static inline Fibers* running = nullptr;
  static inline std::deque<Fiber> fibers;

  std::mt19937_64 random_;
  bool starves_;
  const std::function<void()>* body_ = nullptr;
  ucontext_t home_{};
  std::vector<Fiber*> fiber_of_;  ///< Null for a thread that has not started.
  std::size_t used_fibers_ = 0;
  std::size_t self_ = nobody;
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

// The two ways to run a kernel's threads on the host.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

namespace uniq::emulator {

class Scheduler {
 public:
  virtual ~Scheduler() = default;

  /// Runs `body` on each of `threads` threads, and returns when all have ended.
  virtual void run(std::size_t threads, const std::function<void()>& body) = 0;

  // These are called from `body`.
  virtual std::size_t self() const = 0;
  /// Lets any other thread go first.
  virtual void yield() = 0;
  /// Waits for the others in this thread's aligned group of `size` threads.
  virtual void meet(std::size_t size) = 0;
};

/// One system thread, which moves to a seeded choice of fiber at every `yield` and `meet`. `run`
/// throws DeviceError if the fibers wait for each other for ever.
std::unique_ptr<Scheduler> make_fibers(std::uint64_t seed);

std::unique_ptr<Scheduler> make_threads();

}  // namespace uniq::emulator

// Run-time choice of the instruction set for our own loops. Highway makes its own for its sort.
#pragma once

#include <atomic>
#include <cstdint>

namespace uniq::core {

/// `avx2` includes BMI1, BMI2 and POPCNT.
enum class Isa : std::uint8_t { baseline, avx2 };

Isa best_isa();

/// It starts as the best one. Tests lower it.
extern std::atomic<Isa> chosen_isa;

#ifdef __x86_64__
template <class Loop>
[[gnu::target("avx2,bmi,bmi2,popcnt"), gnu::flatten]] auto with_avx2(Loop loop) {
  return loop();
}
#endif

/// Calls `loop()`, which is compiled once for each instruction set along with all that it calls.
/// It should capture by value, or the compiler must assume that its stores change its captures.
template <class Loop>
auto vectorised(Loop loop) {
#ifdef __x86_64__
  if (chosen_isa.load(std::memory_order_relaxed) == Isa::avx2) return with_avx2(loop);
#endif
  return loop();
}

}  // namespace uniq::core

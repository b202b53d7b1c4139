// Chooses the instruction set for our own loops at run time. Highway chooses for its sort by
// itself.
#pragma once

#include <atomic>
#include <cstdint>

namespace uniq::detail {

/// `avx2` includes BMI1, BMI2 and POPCNT.
enum class Isa : std::uint8_t { baseline, avx2 };

Isa best_isa();

/// The instruction set that `vectorised` uses. It starts as `best_isa()`, and tests lower it.
extern std::atomic<Isa> chosen_isa;

#ifdef __x86_64__
template <class Loop>
[[gnu::target("avx2,bmi,bmi2,popcnt"), gnu::flatten]] auto with_avx2(Loop loop) {
  return loop();
}
#endif

/// Calls `loop()`, which is compiled once for each instruction set along with everything that it
/// calls. The lambda should capture by value. Otherwise the compiler must assume that the loop's
/// stores change its captures, and cannot vectorise it.
template <class Loop>
auto vectorised(Loop loop) {
#ifdef __x86_64__
  if (chosen_isa.load(std::memory_order_relaxed) == Isa::avx2) return with_avx2(loop);
#endif
  return loop();
}

}  // namespace uniq::detail

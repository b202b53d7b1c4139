#include "runtime/isa.hpp"

namespace uniq::detail {

Isa best_isa() {
#ifdef __x86_64__
  __builtin_cpu_init();  // This may run before the constructor that would.
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
      __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt")) {
    return Isa::avx2;
  }
#endif
  return Isa::baseline;
}

std::atomic<Isa> chosen_isa = best_isa();

}  // namespace uniq::detail

#include "verify/shrink.hpp"

#include <utility>

#include "common/request.hpp"

namespace uniqbench {
namespace {

/// Without the call `dropped`, and without the positions [begin, end) of the other calls.
Case without(const Case& whole, std::size_t dropped, std::size_t begin, std::size_t end) {
  Case smaller{whole.name, {whole.inputs.dtype}, whole.options};
  for (std::size_t call = 0; call < whole.inputs.count; ++call) {
    if (call == dropped) continue;
    const Elements input = whole.inputs[call];
    std::vector<std::uint64_t> kept;
    for (std::size_t i = 0; i < input.size(); ++i) {
      if (i < begin || i >= end) kept.push_back(input.bits(i));
    }
    smaller.inputs.append(kept);
  }
  return smaller;
}

}  // namespace

Case shrink(Case failing, const std::function<bool(const Case&)>& still_fails,
            std::chrono::seconds budget) {
  const auto deadline = std::chrono::steady_clock::now() + budget;
  const auto in_time = [&] { return std::chrono::steady_clock::now() < deadline; };
  const auto adopt = [&](Case candidate) {
    if (!in_time() || !still_fails(candidate)) return false;
    failing = std::move(candidate);
    return true;
  };

  for (std::size_t call = failing.inputs.count; call-- > 0 && failing.inputs.count > 1;) {
    adopt(without(failing, call, 0, 0));
  }
  const std::size_t no_call = failing.inputs.count;
  for (std::size_t chunk = failing.inputs.size / 2; chunk > 0;) {
    bool smaller = false;
    for (std::size_t begin = 0;
         begin < failing.inputs.size && failing.inputs.size > chunk && in_time();) {
      if (adopt(without(failing, no_call, begin, begin + chunk))) {
        smaller = true;
      } else {
        begin += chunk;
      }
    }
    if (chunk > 1 || !smaller) chunk /= 2;
  }
  for (const uniq::Output output : all_values<uniq::Output>()) {
    Case fewer = failing;
    set_wanted(fewer.options, output, false);
    if (fewer.options != failing.options) adopt(std::move(fewer));
  }
  return failing;
}

}  // namespace uniqbench

// Why a cell got slower: what `--explain` finds by profiling both sides. Every figure is for one
// call, because `ab` gives both sides equal time, and the slower side makes fewer calls in it.
#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace uniqbench {

struct Frame {
  std::string function;
  bool inlined = false;  ///< Whether the compiler put its code into the frame before it.
  bool system = false;   ///< Whether it is in the kernel, or in the C or C++ runtime.

  auto operator<=>(const Frame&) const = default;
};

/// From the outermost caller to the function that was running.
using Stack = std::vector<Frame>;

/// What a sampling profiler saw of one side.
struct Profile {
  std::map<Stack, std::size_t> samples{};
  double ns_per_sample = 0;  ///< The CPU time that one sample stands for, divided by the calls.
};

/// A figure for the baseline, and then for the candidate.
using BeforeAndAfter = std::array<double, 2>;

struct FunctionChange {
  std::string name;
  std::string inlined_in{};  ///< Empty unless the function is inlined.
  std::string calling{};     ///< The system's function in which most of the change lies, if any.
  BeforeAndAfter ns{};  ///< Its own CPU time, with that of the system's functions that it calls.
};

struct CounterChange {
  std::string name;
  BeforeAndAfter per_call;
};

struct Explanation {
  /// The functions whose time changed most, from the largest rise to the largest fall.
  std::vector<FunctionChange> functions{};
  std::map<std::vector<std::string>, BeforeAndAfter> stacks_ns{};  ///< For a flame graph.
  std::vector<CounterChange> counters{};
  std::vector<std::string> missing{};  ///< Sentences that say what could not be measured, and why.
};

/// Fills in the functions and the stacks. It leaves out a change that is tiny, or that chance could
/// explain.
void compare_profiles(const std::array<Profile, 2>& profiles, Explanation& explanation);

}  // namespace uniqbench

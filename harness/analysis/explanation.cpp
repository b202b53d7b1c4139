#include "analysis/explanation.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace uniqbench {
namespace {

constexpr std::size_t most_functions = 5;
/// A change is shown if it is this many standard deviations of the samples' chance variation.
constexpr double least_deviations = 3;
/// It must also be this share of a call. The worker's exchange with the parent after each turn is
/// less, and would seem to change with the number of calls in a turn.
constexpr double least_share = 0.01;
/// A change is put down to an inlined or called function that holds this share of it.
constexpr double most_of_it = 2.0 / 3;

/// The time in a function, and in each of the inlined or system functions below it.
struct TimeTree {
  BeforeAndAfter ns{};
  double variance = 0;
  std::map<Frame, TimeTree> below{};

  double change() const { return ns[1] - ns[0]; }
};

/// The frames from the function that is charged for a sample. Time in `memset` or in a page fault
/// is charged to the caller, since that is where a user can change something.
std::span<const Frame> charged_frames(const Stack& stack) {
  for (std::size_t i = stack.size(); i-- > 0;) {
    if (!stack[i].system && !stack[i].inlined) return std::span(stack).subspan(i);
  }
  return std::span(stack).last(1);
}

/// An inlined helper of the standard library says less than the function that uses it.
bool is_inlined_helper(const Frame& frame) {
  const std::string& name = frame.function;
  return !frame.system &&
         (name.starts_with("std::") || name.starts_with('_') || name.starts_with("operator"));
}

FunctionChange describe(const std::string& symbol, const TimeTree& whole) {
  FunctionChange change{.name = symbol, .ns = whole.ns};
  const auto share = [&](const auto& entry) { return entry.second.change() / whole.change(); };
  for (const TimeTree* tree = &whole; !tree->below.empty() && change.calling.empty();) {
    const auto largest = std::ranges::max_element(tree->below, {}, share);
    if (share(*largest) < most_of_it) break;
    const Frame& frame = largest->first;
    if (frame.system) {
      change.calling = frame.function;
    } else if (!is_inlined_helper(frame)) {
      change.name = frame.function;
      change.inlined_in = symbol;
      change.ns = largest->second.ns;
    }
    tree = &largest->second;
  }
  return change;
}

}  // namespace

void compare_profiles(const std::array<Profile, 2>& profiles, Explanation& explanation) {
  TimeTree all;
  for (const std::size_t side : {0, 1}) {
    const double sample_ns = profiles.at(side).ns_per_sample;
    for (const auto& [stack, samples] : profiles.at(side).samples) {
      const double ns = static_cast<double>(samples) * sample_ns;
      std::vector<std::string> names(stack.size());
      std::ranges::transform(stack, names.begin(), &Frame::function);
      explanation.stacks_ns[names].at(side) += ns;
      all.ns.at(side) += ns;
      TimeTree* tree = &all;
      for (const Frame& frame : charged_frames(stack)) {
        tree = &tree->below[frame];
        tree->ns.at(side) += ns;
        tree->variance += ns * sample_ns;
      }
    }
  }

  std::vector<FunctionChange>& functions = explanation.functions;
  const double least_ns = least_share * std::ranges::max(all.ns);
  for (const auto& [frame, tree] : all.below) {
    if (std::abs(tree.change()) > std::max(least_ns, least_deviations * std::sqrt(tree.variance))) {
      functions.push_back(describe(frame.function, tree));
    }
  }
  const auto rise = [](const FunctionChange& change) { return change.ns[1] - change.ns[0]; };
  std::ranges::sort(functions, std::greater{},
                    [&](const FunctionChange& change) { return std::abs(rise(change)); });
  if (functions.size() > most_functions) functions.resize(most_functions);
  std::ranges::sort(functions, std::greater{}, rise);
}

}  // namespace uniqbench

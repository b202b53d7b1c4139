#include "composite/wide_keys.hpp"
#include "runtime/call_state.hpp"

namespace uniq::detail {

void write_indices(const Grouping& groups, const GroupPermutation& order) {
  const Call& call = groups.call;
  const IndexArray counts = claim_indices(call, Output::counts, groups.size);
  const IndexArray first = claim_indices(call, Output::first_index, groups.size);
  const bool renumbered = call.options.inverse && order.size() > 0;
  if (!counts && !first && !renumbered) return;

  const Scratch<std::size_t> ranks(pool_of(call.workspace), renumbered ? groups.size : 0);
  parallel_for(call, groups.size, [&](std::size_t begin, std::size_t end) {
    for (std::size_t rank = begin; rank < end; ++rank) {
      const std::size_t id = order.size() > 0 ? order[rank] : rank;
      if (counts) counts.set(rank, groups.counts.get(id));
      if (first) first.set(rank, groups.first.get(id));
      if (renumbered) ranks[id] = rank;
    }
  });
  if (!renumbered) return;
  parallel_for(call, groups.elements, [&](std::size_t begin, std::size_t end) {
    renumber(groups.inverse, begin, end, ranks.data());
  });
}

}  // namespace uniq::detail

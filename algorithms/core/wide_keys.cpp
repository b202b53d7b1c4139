#include "core/wide_keys.hpp"

namespace uniq::core {

void write_indices(const Grouping& groups, const GroupOrder& order) {
  const Call& call = groups.call;
  const IndexArray counts = claim_indices(call, Output::counts, groups.size);
  const IndexArray first = claim_indices(call, Output::first_index, groups.size);
  const bool renumbered = call.options.inverse && order.size() > 0;
  if (!counts && !first && !renumbered) return;

  const Scratch<std::size_t> places(Pool::of(call.workspace), renumbered ? groups.size : 0);
  parallel_for(call, groups.size, [&](std::size_t begin, std::size_t end) {
    for (std::size_t place = begin; place < end; ++place) {
      const std::size_t id = order.size() > 0 ? order[place] : place;
      if (counts) counts.set(place, groups.counts.get(id));
      if (first) first.set(place, groups.first.get(id));
      if (renumbered) places[id] = place;
    }
  });
  if (!renumbered) return;
  parallel_for(call, groups.elements, [&](std::size_t begin, std::size_t end) {
    renumber(groups.inverse, begin, end, places.data());
  });
}

}  // namespace uniq::core
